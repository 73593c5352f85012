import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { type Added, addAttempts, answerRepeat, type Draft, type MailCall } from "./add-attempts.ts";
import { attemptsOfUsers, isPending, type StoredAttempt } from "./attempts-of-users.ts";
import { type Handle, type Located, locateAndLock, userIdsOf } from "./locate.ts";

export type Resend = MailCall & Handle;

export type Resent =
  { outcome: "not_found" } | ((Added | { outcome: "not_resendable" }) & { target: Located });

// A link that is found in an inbox much later must not be able to send mail.
const REVIVAL_SECONDS = 24 * 3600;

/** Whether the open verification with these attempts may have another. */
export const isResendable = (attempts: Pick<StoredAttempt, "status" | "secondsLeft">[]) =>
  attempts.some((attempt) => isPending(attempt) || attempt.secondsLeft > -REVIVAL_SECONDS);

/** Adds an attempt to each verification. It takes the transaction, so that an audit row can join it. */
export async function resendVerifications(
  services: Services,
  tx: Transaction,
  resends: Resend[],
): Promise<(Resent | Locked)[]> {
  const targets = await locateAndLock(services.settings, tx, resends);
  const attemptsByUser = await attemptsOfUsers(tx, userIdsOf(targets));
  const drafts: (Draft & { index: number; target: Located })[] = [];
  const replays: NewEvent[] = [];

  const results = resends.map((call, index): Resent | Locked => {
    const target = targets[index];
    if (target === LOCKED) return LOCKED;
    const older = attemptsByUser.get(target?.userId ?? "") ?? [];
    const own = older.filter((attempt) => attempt.verificationId === target?.verificationId);
    if (!target || own.length === 0) return { outcome: "not_found" };

    const draft = { call, asked: target.verificationId, older };
    if (own[0]?.verificationState !== "open" || !isResendable(own)) {
      // A repeat still gets its first answer, though the verification has ended since.
      return { ...(answerRepeat(draft, replays) ?? { outcome: "not_resendable" }), target };
    }
    const attemptNumber = 1 + own.reduce((highest, attempt) => Math.max(highest, attempt.attemptNumber), 0);
    const verification = { ...target, id: target.verificationId };
    drafts.push({ ...draft, userId: target.userId, verification, attemptNumber, bulk: false, index, target });
    return LOCKED;
  });

  recordEvents(services, tx, replays);
  const added = await addAttempts(services, tx, drafts);
  for (const [position, { index, target }] of drafts.entries()) {
    results[index] = { ...(added[position] as Added), target };
  }
  return results;
}
