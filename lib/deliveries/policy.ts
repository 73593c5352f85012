import { backoffUpTo } from "../queue/backoff.ts";

/** A worker that dies is noticed this long after its last renewal. */
export const LEASE_SECONDS = 15;
/** Several renewals may fail before a lease is lost. */
export const RENEW_EVERY_MS = 3000;

/** After this, the person has long since given up or asked again. */
export const MAX_WAIT_HOURS = 4;
/** More than the back-off fits into the longest wait: it stops only a row that is retried without pause. */
export const MAX_TRIES = 400;
/** A send whose outcome is unknown is repeated twice. */
export const MAX_UNCERTAIN_TRIES = 3;

// With a try's own deadline, this keeps mail under two minutes behind the end of an outage.
const MAX_BACKOFF_SECONDS = 60;

export const backoffSeconds = backoffUpTo(MAX_BACKOFF_SECONDS);

/** A person who is signing up now goes before retries, and retries go before bulk mail. */
export const PRIORITY = { fresh: 0, retry: -1, bulk: -2 };

export type MailJob = { attempt_id: string };

/** A row has at most one job, since the job takes the row's ID. */
export function mailJob(
  row: { outboxId: string; attemptId: string; bulk: boolean; tries: number },
  delay = 0,
) {
  const priority = row.bulk ? PRIORITY.bulk : row.tries > 0 ? PRIORITY.retry : PRIORITY.fresh;
  const data: MailJob = { attempt_id: row.attemptId };
  return { id: row.outboxId, data, priority, startAfter: delay || undefined };
}
