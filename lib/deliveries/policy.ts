import { backoffUpTo } from "../queue/backoff.ts";

/** After this, the person has long since given up or asked again. */
export const MAX_WAIT_HOURS = 4;
/** More than the back-off fits into the longest wait: it stops only a row that is retried without pause. */
export const MAX_TRIES = 1000;

/**
 * A send whose outcome is unknown is repeated twice, after these pauses. The first is short, since the person is
 * waiting. The second is long, so that one short fault cannot use up both.
 */
export const REPEAT_AFTER_SECONDS = [3, 40];

// With a route's longest pause between probes, this keeps mail under a minute behind the end of an outage.
const MAX_BACKOFF_SECONDS = 30;

export const backoffSeconds = backoffUpTo(MAX_BACKOFF_SECONDS);

/**
 * A person who is signing up now goes before retries, and retries go before bulk mail. Pinned mail needs SMTPUTF8,
 * which some route lacks, so it has claims of its own.
 */
export const PRIORITY = { fresh: 0, retry: -1, bulk: -2, pinned: -3 };

export type MailJob = { attempt_id: string };

/** A row has at most one job, since the job takes the row's ID. Its group lets a claim pass over a domain. */
export function mailJob(
  row: {
    outboxId: string;
    id: string;
    app: string;
    domain: string;
    bulk: boolean;
    tries: number;
    uncertainTries?: number;
  },
  delay = 0,
) {
  // Bulk mail that may have arrived counts as a retry, which keeps its few repeats from being spent on probes.
  const priority =
    row.bulk && !row.uncertainTries ? PRIORITY.bulk : row.tries > 0 ? PRIORITY.retry : PRIORITY.fresh;
  const data: MailJob = { attempt_id: row.id };
  return {
    id: row.outboxId,
    app: row.app,
    data,
    priority,
    groupId: row.domain,
    delaySeconds: delay || undefined,
  };
}
