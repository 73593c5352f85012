import { createHmac } from "node:crypto";
import { z } from "zod";
import { digestOf } from "../../base/ids.ts";
import type { Sql } from "../../db/database.ts";
import { bounceReason } from "../bounce-reason.ts";
import { ATTEMPT_TAG } from "../headers.ts";
import {
  type Adapter,
  isFresh,
  isSameSecret,
  lenient,
  MAX_AGE_MS,
  type Report,
  readUnsignedJson,
  text,
} from "../report.ts";

const stringOrNumber = z.union([z.string(), z.number()]).transform(String);

const call = z.object({
  signature: z.object({
    timestamp: stringOrNumber,
    token: z.string(),
    signature: z.string(),
    /** Under the primary account's key, for an event of a subaccount. */
    "parent-signature": text,
  }),
  "event-data": z.unknown(),
});

const event = z.object({
  event: z.string(),
  severity: text,
  reason: text,
  recipient: text,
  "user-variables": lenient(z.object({ [ATTEMPT_TAG]: text })),
  message: lenient(z.object({ headers: z.object({ "message-id": text }) })),
  "delivery-status": lenient(
    z.object({ code: lenient(stringOrNumber), "enhanced-code": text, message: text, description: text }),
  ),
});
type Event = z.infer<typeof event>;

const TYPES: Record<string, Report["type"]> = {
  accepted: "provider.accepted",
  delivered: "provider.delivered",
  failed: "provider.bounced",
  complained: "provider.complained",
};

function reportOf(given: Event): Report | undefined {
  const type =
    given.event === "failed" && given.severity === "temporary" ? "provider.deferred" : TYPES[given.event];
  const status = given["delivery-status"];
  const detail = status && [status.code, status.message ?? status.description].filter(Boolean).join(" ");
  const messageId = given.message?.headers["message-id"];
  return (
    type && {
      type,
      attemptId: given["user-variables"]?.[ATTEMPT_TAG],
      messageId,
      providerMessageId: messageId,
      recipient: given.recipient,
      reason: given.reason?.startsWith("suppress-")
        ? "provider_suppressed"
        : bounceReason(`${detail} ${status?.["enhanced-code"] ?? ""}`),
      detail,
    }
  );
}

/** False where the token has come before with another event. The same event may come again, after a 503. */
async function bindToken(sql: Sql, token: string, body: Uint8Array): Promise<boolean> {
  const bodyDigest = digestOf(Buffer.from(body).toString());
  // A time may lie as far ahead as behind, so a token is fresh for twice the span.
  const [bound] = await sql.query<{ digest: string }>(
    `insert into postproof.report_tokens as t (token_digest, body_digest, expires_at)
     values ($1, $2, now() + interval '${2 * MAX_AGE_MS} milliseconds')
     on conflict (token_digest) do update set body_digest = t.body_digest returning body_digest as digest`,
    [digestOf(token), bodyDigest],
  );
  return bound?.digest === bodyDigest;
}

/** Mailgun signs the time and a token, but not the event. */
export const mailgun: Adapter = ({ POSTPROOF_MAILGUN_WEBHOOK_SECRET: secrets }) =>
  secrets &&
  (async (posted, { db }) => {
    const { data } = call.safeParse(readUnsignedJson(posted));
    if (!data) return { refused: "bad_signature" };
    const { timestamp, token, signature, "parent-signature": parent = "" } = data.signature;
    const isSigned = secrets.some((secret) => {
      const expected = createHmac("sha256", secret).update(`${timestamp}${token}`).digest("hex");
      return isSameSecret(signature, expected) || isSameSecret(parent, expected);
    });
    if (!isSigned) return { refused: "bad_signature" };
    if (!isFresh(Number(timestamp) * 1000)) return { refused: "stale" };
    // Bound as it is signed, since nothing marks where the time ends and the token begins.
    if (!(await bindToken(db, `${timestamp}${token}`, posted.bytes))) return { refused: "token_reused" };
    return [event.transform(reportOf).safeParse(data["event-data"]).data];
  });
