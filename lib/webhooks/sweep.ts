import { listOf, pick } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { replaceLostJobs } from "../queue/lost-jobs.ts";
import type { Services } from "../services.ts";
import { w, webhookJob } from "./rows.ts";

const LOOK_SIZE = 1000;

// A row without a job stays behind as the others leave, so it comes to be among the oldest.
const OLDEST_DUE = statement(
  { gives: pick(w, "id") },
  (_, columns) => `
    select ${columns} from postproof.webhook_outbox w
    where w.next_try_at <= now() order by w.next_try_at limit ${LOOK_SIZE}`,
);

const LOCK_DUE = statement(
  { takes: { ids: listOf(w.id) }, gives: pick(w, "id", "type") },
  ({ ids }, columns) => `
    select ${columns} from postproof.webhook_outbox w
    where w.id = any(${ids}) and (w.next_try_at <= now()) is true for no key update skip locked`,
);

/** Gives a job to each due webhook that has none. That of a worker that died comes due as its lease runs out. */
export function sweepWebhooks(services: Services) {
  return services.db.transaction(async (tx) => {
    const dueIds = (await tx.run(OLDEST_DUE, {})).map((row) => row.id);
    await replaceLostJobs(services, tx, "webhook", dueIds, async (ids) =>
      (await tx.run(LOCK_DUE, { ids })).map((row) => webhookJob(row)),
    );
  });
}
