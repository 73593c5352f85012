import { type Context, Hono } from "hono";
import PostalMime from "postal-mime";
import type { MailStore, Summary } from "./store.ts";

const PAGE_SIZE = 50;
const SERVED =
  "The built-in inbox serves GET messages, search (to:, addressed:, subject: and message-id:), message/ID and message/ID/raw.";
const UNSERVED = `${SERVED} For the rest of Mailpit's API, put \`mailpit\` on PATH.`;

const textOfMailboxes = (mailboxes: Summary["To"]) =>
  mailboxes.map(({ Name, Address }) => `${Name} ${Address}`).join(" ");

const SEARCHED = new Map<string, (mail: Summary) => string>([
  ["to", ({ To }) => textOfMailboxes(To)],
  [
    "addressed",
    ({ From, To, Cc, Bcc }) => textOfMailboxes([From, To, Cc, Bcc].flatMap((some) => some ?? [])),
  ],
  ["subject", ({ Subject }) => Subject],
  ["message-id", ({ MessageID }) => MessageID],
]);

/** The part of Mailpit's API that reads mail, so that one client serves for both inboxes. */
export function mailpitApi(store: MailStore) {
  function list(context: Context, matches: (mail: Summary) => boolean) {
    const all = store.newestFirst();
    const found = all.filter(matches);
    const start = Number(context.req.query("start")) || 0;
    const messages = found.slice(start, start + (Number(context.req.query("limit")) || PAGE_SIZE));
    return context.json({ total: all.length, messages_count: found.length, start, messages });
  }

  return new Hono()
    .get("/messages", (context) => list(context, () => true))
    .get("/search", (context) => {
      const query = context.req.query("query")?.trim().toLowerCase() ?? "";
      const [, field = "", quoted, bare] = /^([\w-]+):(?:"([^"]+)"|(\S+))$/.exec(query) ?? [];
      const [textOf, wanted] = [SEARCHED.get(field), quoted ?? bare];
      if (!textOf || !wanted) return context.text(UNSERVED, 400);
      return list(context, (mail) => textOf(mail).toLowerCase().includes(wanted));
    })
    .get("/message/:id", async (context) => {
      const mail = await store.read(context.req.param("id"));
      if (!mail) return context.text("No such mail.", 404);
      const { text = "", html = "" } = await PostalMime.parse(mail.raw);
      // Mailpit gives null for none in a list, and an empty array here.
      const copies = { Cc: mail.summary.Cc ?? [], Bcc: mail.summary.Bcc ?? [] };
      return context.json({ ...mail.summary, ...copies, Text: text, HTML: html });
    })
    .get("/message/:id/raw", async (context) => {
      const mail = await store.read(context.req.param("id"));
      if (!mail) return context.text("No such mail.", 404);
      return context.body(new Uint8Array(mail.raw), 200, { "content-type": "text/plain; charset=utf-8" });
    })
    .all("*", (context) => context.text(UNSERVED, 404));
}
