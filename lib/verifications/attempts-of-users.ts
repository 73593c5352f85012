import { isFinal, UNFINISHED } from "../contract/states.ts";
import { a, o, v } from "../db/aliases.ts";
import { bool, float, like, pick, type RowOf } from "../db/fields.ts";
import { attemptRef } from "../events/record.ts";
import { askedPurpose, WAS_ASKED_FOR } from "./purposes.ts";

const USABLE_STATUSES = UNFINISHED.map((status) => `'${status}'`);

/** An SQL condition: the link and code of the attempt `a` work now, by the database's clock. */
export const IS_USABLE = `a.status in (${USABLE_STATUSES}) and a.expires_at > clock_timestamp()`;

export const storedAttempt = {
  ...attemptRef,
  ...pick(
    a,
    "verificationId",
    "attemptNumber",
    "requestId",
    "idempotencyKey",
    "fingerprint",
    "codeDigest",
    "status",
  ),
  verificationState: v.state,
  purpose: askedPurpose,
  addressKey: v.addressKey,
  usable: bool(IS_USABLE),
  uncertainTries: like(
    o.uncertainTries,
    `case when a.seed is null then 0
     else (select o.uncertain_tries from postproof.email_outbox o where o.aggregate_id = a.id) end`,
  ),
  /** Negative once it has expired. */
  secondsLeft: float("date_part('epoch', a.expires_at - clock_timestamp())"),
  ageSeconds: float("date_part('epoch', clock_timestamp() - a.created_at)"),
};
export type StoredAttempt = RowOf<typeof storedAttempt>;

/** An SQL `from` list, for a condition on the verification `v`. `offset 0` keeps the planner from starting at `a`. */
export const VERIFICATIONS_WITH_ATTEMPTS = `postproof.verifications v,
  lateral (select * from postproof.verification_attempts where verification_id = v.id offset 0) a`;

/**
 * The SQL that reads `storedAttempt`s, of the users in the array `userIds`. It must follow the statement that locks
 * them, and need not wait for its answer. What it gives of a user who was locked holds until the commit.
 * It leaves notices out, so that nothing which the user or the host app does next can hide one.
 */
export const attemptsOfUsers = (userIds: string, columns: string) => `
  select ${columns} from ${VERIFICATIONS_WITH_ATTEMPTS} where v.user_id = any(${userIds}) and ${WAS_ASKED_FOR}`;

export const byUser = <Attempt extends StoredAttempt>(attempts: Attempt[]) =>
  Map.groupBy(attempts, (attempt) => attempt.userId);

/** Its mail is still to come, or its link and code still work. */
export const isPending = ({ status, secondsLeft }: Pick<StoredAttempt, "status" | "secondsLeft">) =>
  status === "queued" || status === "sending" || (!isFinal(status) && secondsLeft > 0);
