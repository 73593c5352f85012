import { isPublic } from "../base/caller.ts";
import { correlationIn, digestOf, newAttemptId, newRequestId, randomHex } from "../base/ids.ts";
import { mailCharges, type RateLimited } from "../budgets/kinds.ts";
import { holdBudgets } from "../budgets/spend.ts";
import type { Settings } from "../config/settings.ts";
import type { Method, Purpose } from "../contract/states.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { enqueueMail } from "../deliveries/enqueue.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import type { StoredAttempt } from "./attempts-of-users.ts";
import type { MailCall } from "./calls.ts";
import { insertAttempts, type NewAttempt, takeBackAttempts } from "./insert-attempts.ts";
import { overtakeOlder } from "./overtake.ts";
import { codeDigest, deriveProofs, tokenDigest } from "./proofs.ts";

type Accepted = { outcome: "accepted"; requestId: string; replayed?: true };
export type Added = Accepted | RateLimited | { outcome: "idempotency_key_reused" };

/** One more mail for a verification. A set has one per user. */
export type Draft = {
  call: MailCall;
  /** A digest of what was asked. A repeat of the idempotency key must ask the same. */
  fingerprint: () => string;
  verification: {
    id: string;
    app: string;
    email: string;
    addressKey: string;
    domain: string;
    purpose: Purpose;
    method: Method;
    begunWithKey: boolean;
  };
  attemptNumber: number;
  bulk: boolean;
};

/** A locked user, and their attempts so far. */
type User = { id: string; attempts: StoredAttempt[] };

/**
 * Adds each attempt with its outbox row, job and events, unless its idempotency key was used or a budget is spent.
 * `users` has each draft's. It may still be on its way, and then shares a round trip with the first statements here.
 */
export async function addAttempts(
  services: Services,
  tx: Transaction,
  drafts: Draft[],
  users: (User | Locked)[] | Promise<(User | Locked)[]>,
): Promise<(Added | Locked)[]> {
  if (drafts.length === 0) return [];
  const entries = drafts.map((draft) => ({
    draft,
    row: newAttemptRow(services.settings, draft),
    charges: mailCharges(services.settings, draft.verification, {
      caller: draft.call.caller,
      resend: draft.attemptNumber > 1,
      bulk: draft.bulk,
    }),
  }));
  const [userOf, insertedIds, budgets] = await Promise.all([
    users,
    insertAttempts(
      tx,
      entries.map(({ row }) => row),
    ),
    holdBudgets(
      services.settings,
      tx,
      entries.flatMap(({ charges }) => charges),
    ),
  ]);

  const replays: NewEvent[] = [];
  const accepted: (Draft & { row: NewAttempt; user: User })[] = [];
  const results = entries.map(({ draft, row, charges }, index): Added | Locked => {
    const user = userOf[index] ?? LOCKED;
    if (user === LOCKED) return LOCKED;
    if (insertedIds.has(row.id)) {
      const refusal = budgets.spend(charges);
      if (refusal) return refusal;
      insertedIds.delete(row.id);
      accepted.push({ ...draft, row, user });
      return { outcome: "accepted", requestId: row.requestId };
    }
    const repeat = answerRepeat(draft, user.attempts, replays);
    if (!repeat) throw new Error("an attempt met an idempotency key that its user's lock did not show");
    return repeat;
  });

  budgets.save();
  // By now `insertedIds` holds only the attempts that were not accepted.
  takeBackAttempts(tx, [...insertedIds]);
  recordEvents(services, tx, replays);
  await Promise.all([
    overtakeOlder(
      services,
      tx,
      accepted.flatMap(({ call: { caller }, verification, user }) =>
        user.attempts.map((attempt) => ({ attempt, verification, caller })),
      ),
    ),
    enqueueMail(
      services,
      tx,
      accepted.map(({ call, verification, bulk, row, user }) => ({
        attempt: {
          id: row.id,
          userId: user.id,
          correlationId: call.caller.correlationId,
          app: verification.app,
          domain: verification.domain,
        },
        bulk,
        traceparent: call.traceparent,
      })),
    ),
  ]);
  return results;
}

/** The answer for a call whose idempotency key its user has used, if they have. A replay joins `events`. */
export function answerRepeat(
  { call, fingerprint }: Pick<Draft, "call" | "fingerprint">,
  older: StoredAttempt[],
  events: NewEvent[],
): Added | undefined {
  if (call.idempotencyKey === undefined) return undefined;
  const digest = digestOf(call.idempotencyKey);
  const first = older.find((attempt) => attempt.idempotencyKey === digest);
  if (!first) return undefined;
  if (first.fingerprint !== fingerprint()) return { outcome: "idempotency_key_reused" };
  events.push({ attempt: first, type: "request.replayed", caller: call.caller });
  return { outcome: "accepted", requestId: first.requestId, replayed: true };
}

function newAttemptRow(
  settings: Settings,
  { call, verification, attemptNumber, fingerprint }: Draft,
): NewAttempt {
  const [secret] = settings.POSTPROOF_SECRET;
  const seed = randomHex(16);
  const { token, code } = deriveProofs(secret, seed);
  const digest = tokenDigest(secret, token);
  const { idempotencyKey } = call;
  return {
    id: newAttemptId(call.caller.correlationId),
    verificationId: verification.id,
    attemptNumber,
    requestId: newRequestId(digest),
    correlationId: correlationIn(verification.app, call.caller.correlationId),
    idempotencyKey: idempotencyKey === undefined ? undefined : digestOf(idempotencyKey),
    fingerprint: idempotencyKey === undefined ? undefined : fingerprint(),
    askedWithKey: !isPublic(call.caller),
    seed,
    tokenDigest: digest,
    codeDigest: verification.method === "link" ? undefined : codeDigest(secret, verification.id, code),
  };
}
