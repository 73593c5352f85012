import { v } from "../db/aliases.ts";
import { like, listOf, pick, text } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { replaceLostJobs } from "../queue/lost-jobs.ts";
import type { Services } from "../services.ts";
import { w, webhookJob } from "./rows.ts";

const LOOK_SIZE = 1000;

const app = like(
  v.app,
  `select (select v.app from postproof.verifications v where v.id = a.verification_id)
   from postproof.verification_attempts a where a.id = w.attempt_id`,
);

// The time is text, since a `Date` holds no microseconds.
const PAGE_OF_DUE = statement(
  { takes: { after: text() }, gives: { id: w.id, app, dueAt: text("w.next_try_at") } },
  ({ after }, columns) => `
    select ${columns} from (
      select * from postproof.webhook_outbox where next_try_at > ${after}::timestamptz and next_try_at <= now()
      order by next_try_at fetch first ${LOOK_SIZE} rows with ties) w
    order by w.next_try_at`,
);

const LOCK_DUE = statement(
  { takes: { ids: listOf(w.id) }, gives: { ...pick(w, "id", "type"), app } },
  ({ ids }, columns) => `
    select ${columns} from postproof.webhook_outbox w
    where w.id = any(${ids}) and (w.next_try_at <= now()) is true for no key update skip locked`,
);

/**
 * Gives a job to each due webhook that has none. If a worker dies, its webhook comes due when the lease ends.
 * Each call looks at one page and gives the place where the next starts, so that one app's backlog hides no other's row.
 */
export function sweepWebhooks(services: Services, after = "-infinity"): Promise<string | undefined> {
  return services.db.transaction(async (tx) => {
    const page = await tx.run(PAGE_OF_DUE, { after });
    await replaceLostJobs(services, tx, "webhook", page, async (ids) =>
      (await tx.run(LOCK_DUE, { ids })).map((row) => webhookJob(row)),
    );
    return page.length >= LOOK_SIZE ? page.at(-1)?.dueAt : undefined;
  });
}
