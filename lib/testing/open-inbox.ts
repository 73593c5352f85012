import { getJson, type Inbox } from "./inbox.ts";
import { maildev } from "./maildev.ts";
import { mailpit } from "./mailpit.ts";

/** The Mailpit or MailDev at `url`. Which of them it is, is asked at first use. */
export function openInbox(url: string): Inbox {
  const origin = url.replace(/\/+$/, "");
  let inbox: Promise<Inbox> | undefined;
  const identify = () =>
    getJson(`${origin}/api/healthz`).then(
      () => maildev(origin),
      () => mailpit(origin),
    );
  return {
    url: origin,
    async mailsOf(attempt, options) {
      inbox ??= identify();
      return (await inbox).mailsOf(attempt, options);
    },
  };
}
