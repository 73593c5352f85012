import { type App, appOf } from "../config/apps.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { type Added, addAttempts, answerRepeat, type Draft } from "./add-attempts.ts";
import { isPending, type StoredAttempt } from "./attempts-of-users.ts";
import type { MailCall } from "./calls.ts";
import type { DomainRefused } from "./domain-policy.ts";
import { fingerprintOfResend } from "./fingerprint.ts";
import { type Handle, type Held, type Located, locateAndLock, siblingsOf } from "./locate.ts";

export type Resend = MailCall & Handle;

export type Resent =
  { outcome: "not_found" } | ((Added | DomainRefused | { outcome: "not_resendable" }) & { target: Located });

// A link that is found in an inbox much later must not be able to send mail.
const REVIVAL_DAYS = 7;

/** Whether the open verification with these attempts may have another. No offer outlasts the app's retention. */
export function isResendable(app: App, attempts: Pick<StoredAttempt, "status" | "secondsLeft">[]) {
  const revivalSeconds = Math.min(REVIVAL_DAYS, app.POSTPROOF_RETENTION_DAYS) * 24 * 3600;
  return attempts.some((attempt) => isPending(attempt) || attempt.secondsLeft > -revivalSeconds);
}

/** Adds an attempt to each verification. It takes the transaction, so that an audit row can join it. */
export async function resendVerifications(
  services: Services,
  tx: Transaction,
  resends: Resend[],
): Promise<(Resent | Locked)[]> {
  const found = await locateAndLock(services.settings, tx, resends);
  const drafts: (Draft & Held & { index: number })[] = [];
  const replays: NewEvent[] = [];

  const results = resends.map((call, index): Resent | Locked => {
    const held = found[index];
    if (held === LOCKED) return LOCKED;
    if (!held) return { outcome: "not_found" };
    const { target, attempts } = held;
    const own = siblingsOf(held);

    const draft = { call, fingerprint: () => fingerprintOfResend(call, target.verificationId) };
    const isOver =
      own[0]?.verificationState !== "open" || !isResendable(appOf(services.settings, target.app), own);
    if (isOver || !services.allowsDomain(target.app, target.domain)) {
      // A repeat still gets its first answer, whatever has happened since.
      const repeat = answerRepeat(draft, attempts, replays);
      return { ...(repeat ?? { outcome: isOver ? "not_resendable" : "domain_not_allowed" }), target };
    }
    const attemptNumber = 1 + own.reduce((highest, attempt) => Math.max(highest, attempt.attemptNumber), 0);
    const verification = { ...target, id: target.verificationId };
    drafts.push({ ...draft, ...held, verification, attemptNumber, bulk: false, index });
    return LOCKED;
  });

  recordEvents(services, tx, replays);
  const users = drafts.map(({ target, attempts }) => ({ id: target.userId, attempts }));
  const added = await addAttempts(services, tx, drafts, users);
  for (const [position, { index, target }] of drafts.entries()) {
    const result = added[position] ?? LOCKED;
    results[index] = result === LOCKED ? LOCKED : { ...result, target };
  }
  return results;
}
