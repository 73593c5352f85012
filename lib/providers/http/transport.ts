import type { ApiRoute } from "../../config/routes.ts";
import type { Settings } from "../../config/settings.ts";
import type { MailProvider } from "../../contract/states.ts";
import { readAuthority } from "../authority.ts";
import { createSecretHider } from "../hide-secrets.ts";
import { createMessageWriter } from "../message.ts";
import type { Outcome } from "../outcome.ts";
import { isIdempotent, isRefusalOfUs, type Transport, WITHHOLD } from "../transport.ts";
import type { OpenApi } from "./api.ts";
import { openHttpClient } from "./client.ts";
import { outcomeOfAnswer, outcomeOfFailure } from "./outcome.ts";

const APIS: Record<MailProvider, { origin: string; load(): Promise<{ openApi: OpenApi }> }> = {
  ses: { origin: "https://email.us-east-1.amazonaws.com", load: () => import("../ses/api.ts") },
  postmark: { origin: "https://api.postmarkapp.com", load: () => import("../postmark/api.ts") },
  sendgrid: { origin: "https://api.sendgrid.com", load: () => import("../sendgrid/api.ts") },
  mailgun: { origin: "https://api.mailgun.net", load: () => import("../mailgun/api.ts") },
  resend: { origin: "https://api.resend.com", load: () => import("../resend/api.ts") },
  // The settings demand its URL.
  generic: { origin: "", load: () => import("../generic/api.ts") },
};

// So a check that is broken for good, as behind some gateway, cannot stop all mail.
const TRUST_CHECK_MS = 600_000;

export const apiUrlOf = (route: ApiRoute) =>
  new URL(route.POSTPROOF_MAIL_API_URL ?? APIS[route.POSTPROOF_MAIL_PROVIDER].origin);

export function openApiTransport(route: ApiRoute, settings: Settings): Transport {
  const url = apiUrlOf(route);
  const writeMessage = createMessageWriter(route, settings);
  const hideSecrets = createSecretHider(route);
  const client = openHttpClient(url.href, {
    timeoutSeconds: route.POSTPROOF_SMTP_TIMEOUT_SECONDS,
    proxies: settings.proxies,
    secureContext: readAuthority(route),
  });
  const loading = APIS[route.POSTPROOF_MAIL_PROVIDER]
    .load()
    .then(({ openApi }) =>
      openApi({ route, settings, url, apiKey: route.POSTPROOF_MAIL_API_KEY ?? "", writeMessage }),
    );

  async function check(): Promise<Outcome | undefined> {
    const api = await loading;
    const call = await api.checkCall?.();
    if (call && "kind" in call) return call;
    const answer = await (call ? client.call(call) : client.call({ method: "POST", headers: {} }, WITHHOLD));
    if ("failure" in answer) return outcomeOfFailure({ ...answer, hasLeft: false });
    const read = api.readCheck?.(answer);
    if (read) return read === "sound" ? undefined : read;
    // A gateway in front of the API may pass on the call that sends, and no other.
    if (answer.status < 300 || answer.status === 404 || answer.status === 405) return undefined;
    const outcome = outcomeOfAnswer(api, answer);
    return outcome.kind === "uncertain" ? { ...outcome, kind: "retry", reason: "relay_error" } : outcome;
  }

  let erredAt = Number.NEGATIVE_INFINITY;
  let checking: Promise<Outcome | undefined> | undefined;

  /** Each 5xx costs a mail one of its two repeats. So after one, no mail leaves while a call without mail fails too. */
  async function lastingError(): Promise<Outcome | undefined> {
    if (performance.now() - erredAt > TRUST_CHECK_MS) return undefined;
    checking ??= check().finally(() => {
      checking = undefined;
    });
    const outcome = await checking;
    return outcome?.kind === "retry" && outcome.reason === "relay_error" ? outcome : undefined;
  }

  return {
    async send(mail, control) {
      const api = await loading;
      const error = await lastingError();
      if (error) return hideSecrets(error);
      const call = await api.sendCall(mail);
      if ("kind" in call) return hideSecrets(call);
      const answer = await client.call(call, control);
      if ("failure" in answer) return hideSecrets(outcomeOfFailure(answer));
      const outcome = outcomeOfAnswer(api, answer);
      erredAt =
        outcome.kind === "uncertain" && !isIdempotent(route) ? performance.now() : Number.NEGATIVE_INFINITY;
      return hideSecrets(outcome);
    },
    async check() {
      const outcome = await check();
      return outcome && isRefusalOfUs(outcome) ? hideSecrets(outcome) : undefined;
    },
    connections: route.POSTPROOF_SMTP_CONNECTIONS,
    close: client.close,
  };
}
