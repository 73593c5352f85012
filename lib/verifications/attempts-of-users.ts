import { type AttemptStatus, isFinal, type VerificationState } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { ATTEMPT_REF_COLUMNS, type AttemptRef } from "../events/record.ts";

export type StoredAttempt = AttemptRef & {
  verificationId: string;
  verificationState: VerificationState;
  addressKey: string;
  attemptNumber: number;
  requestId: string;
  idempotencyKey: string | null;
  fingerprint: string | null;
  codeDigest: string | null;
  status: AttemptStatus;
  uncertainTries: number;
  /** By the database's clock; negative once it has expired. */
  secondsLeft: number;
  ageSeconds: number;
};

/** Each user's attempts. The caller has locked the users, so this is what holds until it commits. */
export async function attemptsOfUsers(
  tx: Transaction,
  userIds: string[],
): Promise<Map<string, StoredAttempt[]>> {
  if (userIds.length === 0) return new Map();
  const rows = await tx.query<StoredAttempt>(
    `select ${ATTEMPT_REF_COLUMNS}, v.id as "verificationId", v.state as "verificationState",
       v.address_key as "addressKey", a.attempt_number as "attemptNumber", a.request_id as "requestId",
       a.idempotency_key as "idempotencyKey", a.fingerprint, a.code_digest as "codeDigest", a.status,
       case when a.seed is null then 0
         else (select o.uncertain_tries from postproof.email_outbox o where o.aggregate_id = a.id)
       end as "uncertainTries",
       date_part('epoch', a.expires_at - clock_timestamp()) as "secondsLeft",
       date_part('epoch', clock_timestamp() - a.created_at) as "ageSeconds"
     from postproof.verification_attempts a,
     lateral (select * from postproof.verifications where id = a.verification_id limit 1) v
     where a.user_id = any($1)`,
    [userIds],
  );
  return Map.groupBy(rows, (row) => row.userId);
}

/** Its mail is still to come, or its link and code still work. */
export const isPending = ({ status, secondsLeft }: Pick<StoredAttempt, "status" | "secondsLeft">) =>
  status === "queued" || status === "sending" || (!isFinal(status) && secondsLeft > 0);
