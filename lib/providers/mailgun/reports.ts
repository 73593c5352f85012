import { createHmac } from "node:crypto";
import { sql } from "drizzle-orm";
import { z } from "zod";
import { digestOf } from "../../base/ids.ts";
import type { Sql } from "../../db/database.ts";
import { reportTokens } from "../../db/schema/providers.ts";
import { bounceReason } from "../bounce-reason.ts";
import {
  type Adapter,
  HOUR_MS,
  idsIn,
  isFresh,
  isSameSecret,
  lenient,
  ourTags,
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
  "user-variables": lenient(z.object(ourTags)),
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
  // Its API answers with this ID in angle brackets, and its reports leave them out. We keep it without.
  const messageId = given.message?.headers["message-id"]?.replace(/^<|>$/g, "");
  // With these two, Mailgun gave up on a server that kept putting it off.
  const verdict = given.reason === "old" || given.reason === "espblock" ? "recipient_refused" : undefined;
  return (
    type && {
      type,
      ...idsIn(given["user-variables"]),
      messageId,
      providerMessageId: messageId,
      recipient: given.recipient,
      reason: given.reason?.startsWith("suppress-")
        ? "provider_suppressed"
        : bounceReason([detail, status?.["enhanced-code"]].join(" "), verdict),
      detail,
    }
  );
}

// Mailgun repeats a call for eight hours, and may do so under its first signature.
const MAX_AGE_MS = 9 * HOUR_MS;
// A token is kept for as long as it can be fresh, and its time may lie an hour ahead.
const TOKEN_LIFETIME_SECONDS = (MAX_AGE_MS + HOUR_MS) / 1000;

/** False where the token has come before with another event. The same event may come again, after a 503. */
async function bindToken({ orm }: Sql, token: string, body: Uint8Array): Promise<boolean> {
  const bodyDigest = digestOf(Buffer.from(body).toString());
  const expiresAt = sql`now() + make_interval(secs => ${TOKEN_LIFETIME_SECONDS})`;
  const [bound] = await orm
    .insert(reportTokens)
    .values({ tokenDigest: digestOf(token), bodyDigest, expiresAt })
    // It changes nothing, but makes the statement return the row that came first.
    .onConflictDoUpdate({ target: reportTokens.tokenDigest, set: { bodyDigest: reportTokens.bodyDigest } })
    .returning({ bodyDigest: reportTokens.bodyDigest });
  return bound?.bodyDigest === bodyDigest;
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
    if (!isFresh(Number(timestamp) * 1000, MAX_AGE_MS)) return { refused: "stale" };
    // Bound as it is signed, since nothing marks where the time ends and the token begins.
    if (!(await bindToken(db, `${timestamp}${token}`, posted.bytes))) return { refused: "token_reused" };
    return [event.transform(reportOf).safeParse(data["event-data"]).data];
  });
