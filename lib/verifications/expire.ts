import { triesUserLock } from "../db/user-locks.ts";
import { expireAttempts } from "../deliveries/transitions.ts";
import type { Services } from "../services.ts";
import { attemptsOfUsers } from "./attempts-of-users.ts";

const EXPIRY_SIZE = 250;

/**
 * Marks mail that left, or may have, and was not used in time. Nothing depends on it being punctual:
 * confirming checks the clock itself. True if more may be due.
 */
export function expireDue(services: Services): Promise<boolean> {
  return services.db.transaction(async (tx) => {
    const due = await tx.query<{ id: string; userId: string }>(
      `select due.id, due.user_id as "userId" from (
         select id, user_id from postproof.verification_attempts
         where (status = 'sent' or (status = 'failed' and reason = 'outcome_unknown')) and expires_at <= now()
         order by expires_at limit ${EXPIRY_SIZE}
       ) due where ${triesUserLock("due.user_id")}`,
    );
    const dueIds = new Set(due.map((row) => row.id));
    const attemptsByUser = await attemptsOfUsers(
      tx,
      due.map((row) => row.userId),
    );
    const expired = await expireAttempts(
      services,
      tx,
      [...attemptsByUser.values()]
        .flat()
        .filter((attempt) => dueIds.has(attempt.id) && attempt.secondsLeft <= 0)
        .map((attempt) => ({ attempt, reason: "unused" })),
    );
    return expired.length === EXPIRY_SIZE;
  });
}
