import { a } from "../db/aliases.ts";
import { listOf, pick } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { expireAttempts } from "../deliveries/transitions.ts";
import type { Services } from "../services.ts";
import { attemptsOfUsers, storedAttempt } from "./attempts-of-users.ts";
import { retireNotices } from "./notices.ts";

const EXPIRY_SIZE = 250;

const LOCK_DUE = statement(
  { gives: pick(a, "id", "userId") },
  (_, columns) => `
    select ${columns} from (
      select id, user_id from postproof.verification_attempts
      where expiry_due_at <= now() order by expiry_due_at limit ${EXPIRY_SIZE}
    ) a where ${triesUserLock("a.user_id")}`,
);

const READ_ATTEMPTS = statement(
  { takes: { userIds: listOf(a.userId) }, gives: storedAttempt },
  ({ userIds }, columns) => attemptsOfUsers(userIds, columns),
);

/**
 * Marks mail that left, or may have, and was not used in time. Nothing depends on it being punctual:
 * confirming checks the clock itself. True if more may be due.
 */
export function expireDue(services: Services): Promise<boolean> {
  return services.db.transaction(async (tx) => {
    const due = await tx.run(LOCK_DUE, {});
    if (due.length === 0) return false;
    const dueIds = new Set(due.map((row) => row.id));
    const [attempts, retired] = await Promise.all([
      tx.run(READ_ATTEMPTS, { userIds: due.map((row) => row.userId) }),
      retireNotices(tx, [...dueIds]),
    ]);
    const expired = await expireAttempts(
      services,
      tx,
      attempts
        .filter((attempt) => dueIds.has(attempt.id) && attempt.secondsLeft <= 0)
        .map((attempt) => ({ attempt, reason: "unused" })),
    );
    return expired.length + retired.length === EXPIRY_SIZE;
  });
}
