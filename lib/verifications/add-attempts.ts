import { isPublic } from "../base/caller.ts";
import { digestOf, newRequestId, newRowId, randomHex } from "../base/ids.ts";
import { mailCharges, type RateLimited } from "../budgets/kinds.ts";
import { spendBudgets } from "../budgets/spend.ts";
import type { Settings } from "../config/settings.ts";
import { isFinal, type Method } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { endTries } from "../deliveries/end-tries.ts";
import { enqueueMail } from "../deliveries/enqueue.ts";
import { revokeAttempts } from "../deliveries/transitions.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { TracedCall } from "../observability/tracing/spans.ts";
import type { Services } from "../services.ts";
import type { StoredAttempt } from "./attempts-of-users.ts";
import { closeVerifications } from "./close.ts";
import { codeDigest, deriveProofs, tokenDigest } from "./proofs.ts";

type Accepted = { outcome: "accepted"; requestId: string; replayed?: true };
export type Added = Accepted | RateLimited | { outcome: "idempotency_key_reused" };

/** What a request and a resend have in common. */
export type MailCall = TracedCall & { idempotencyKey?: string };

/** One more mail for a verification whose row exists and whose user is locked. A set has one per user. */
export type Draft = {
  call: MailCall;
  /** What was asked. A repeat of the idempotency key must ask the same. */
  asked: unknown;
  userId: string;
  verification: {
    id: string;
    addressKey: string;
    domain: string;
    method: Method;
    lifetimeSeconds: number;
    begunWithKey: boolean;
  };
  attemptNumber: number;
  bulk: boolean;
  /** The user's attempts so far. */
  older: StoredAttempt[];
};

/** Adds each attempt with its outbox row, job and events, unless its key was used or a budget is spent. */
export async function addAttempts(services: Services, tx: Transaction, drafts: Draft[]): Promise<Added[]> {
  const entries = drafts.map((draft) => ({ draft, row: newAttemptRow(services.settings, draft) }));
  const insertedIds = await insertAttempts(
    tx,
    entries.map(({ row }) => row),
  );
  const fresh = entries.filter(({ row }) => insertedIds.has(row.id));
  const refusals = await spendBudgets(
    services.settings,
    tx,
    fresh.map(({ draft }) =>
      mailCharges(draft.verification, { caller: draft.call.caller, resend: isResend(draft) }),
    ),
  );
  const refusalOf = new Map(fresh.map(({ row }, index) => [row.id, refusals[index]]));
  const accepted = fresh.filter(({ row }) => !refusalOf.get(row.id));

  const replays: NewEvent[] = [];
  const results = entries.map(({ draft, row }): Added => {
    if (insertedIds.has(row.id))
      return refusalOf.get(row.id) ?? { outcome: "accepted", requestId: row.requestId };
    const repeat = answerRepeat(draft, replays);
    if (!repeat) throw new Error("an attempt met an idempotency key that its user's lock did not show");
    return repeat;
  });

  const refusedIds = fresh.map(({ row }) => row.id).filter((id) => refusalOf.get(id));
  if (refusedIds.length > 0)
    tx.write("delete from postproof.verification_attempts where id = any($1)", [refusedIds]);
  recordEvents(services, tx, replays);
  await Promise.all([
    overtakeOlder(
      services,
      tx,
      accepted.map(({ draft }) => draft),
    ),
    enqueueMail(
      services,
      tx,
      accepted.map(({ draft, row }) => ({
        attempt: { ...row, domain: draft.verification.domain },
        bulk: draft.bulk,
        traceparent: draft.call.traceparent,
      })),
    ),
  ]);
  return results;
}

const isResend = (draft: Draft) => draft.attemptNumber > 1;

function idempotencyOf({ call, asked }: Pick<Draft, "call" | "asked">) {
  if (call.idempotencyKey === undefined) return {};
  // A stranger who guesses the host app's key must not be handed its request ID.
  return {
    idempotencyKey: digestOf(call.idempotencyKey),
    fingerprint: digestOf(JSON.stringify([!isPublic(call.caller), asked])),
  };
}

/** The answer for a call whose idempotency key its user has used, if they have. A replay joins `events`. */
export function answerRepeat(
  draft: Pick<Draft, "call" | "asked" | "older">,
  events: NewEvent[],
): Added | undefined {
  const { idempotencyKey, fingerprint } = idempotencyOf(draft);
  const first = draft.older.find((attempt) => attempt.idempotencyKey === idempotencyKey);
  if (!first) return undefined;
  if (first.fingerprint !== fingerprint) return { outcome: "idempotency_key_reused" };
  events.push({ attempt: first, type: "request.replayed", caller: draft.call.caller });
  return { outcome: "accepted", requestId: first.requestId, replayed: true };
}

function newAttemptRow(settings: Settings, draft: Draft) {
  const [secret] = settings.POSTPROOF_SECRET;
  const { verification } = draft;
  const seed = randomHex(16);
  const { token, code } = deriveProofs(secret, seed);
  return {
    id: newRowId(),
    verificationId: verification.id,
    userId: draft.userId,
    number: draft.attemptNumber,
    requestId: newRequestId(),
    correlationId: draft.call.caller.correlationId,
    seed,
    token: tokenDigest(secret, token),
    code: verification.method === "link" ? null : codeDigest(secret, verification.id, code),
    lifetime: verification.lifetimeSeconds,
    ...idempotencyOf(draft),
  };
}

const INSERT = `insert into postproof.verification_attempts (id, verification_id, user_id, attempt_number, request_id,
    correlation_id, idempotency_key, fingerprint, seed, token_digest, code_digest, expires_at)
  select id, "verificationId", "userId", number, "requestId", "correlationId", "idempotencyKey", fingerprint,
    seed, token, code, now() + lifetime * interval '1 second'
  from json_to_recordset($1) as r(id uuid, "verificationId" uuid, "userId" bigint, number int, "requestId" text,
    "correlationId" text, "idempotencyKey" text, fingerprint text, seed text, token text, code text, lifetime int)`;

async function insertAttempts(
  tx: Transaction,
  rows: ReturnType<typeof newAttemptRow>[],
): Promise<Set<string>> {
  if (rows.length === 0) return new Set();
  const values = [JSON.stringify(rows)];
  // Only a key can conflict. Without one the insert is cheaper, and nothing waits for its answer.
  if (rows.every((row) => row.idempotencyKey === undefined)) {
    tx.write(INSERT, values);
    return new Set(rows.map((row) => row.id));
  }
  const inserted = await tx.query<{ id: string }>(
    `${INSERT} on conflict on constraint attempts_one_per_idempotency_key do nothing returning id`,
    values,
  );
  return new Set(inserted.map((row) => row.id));
}

/** What a new attempt does to its user's older ones. */
async function overtakeOlder(services: Services, tx: Transaction, drafts: Draft[]) {
  const supersedes = services.settings.POSTPROOF_RESEND_POLICY === "supersede";
  const older = drafts.flatMap(({ call, verification, older }) =>
    older.map((attempt) => ({ attempt, verification, caller: call.caller })),
  );
  const {
    replaced = [],
    superseded = [],
    kept = [],
  } = Object.groupBy(older, ({ attempt, verification }) => {
    if (attempt.addressKey !== verification.addressKey) return "replaced";
    if (isFinal(attempt.status)) return "over";
    return supersedes && attempt.verificationId === verification.id ? "superseded" : "kept";
  });
  await Promise.all([
    closeVerifications(
      services,
      tx,
      replaced.map((one) => ({ ...one, attempts: [one.attempt], state: "replaced", reason: "replaced" })),
    ),
    revokeAttempts(
      services,
      tx,
      superseded.map((one) => ({ ...one, reason: "superseded" })),
    ),
    endTries(services, tx, kept),
  ]);
}
