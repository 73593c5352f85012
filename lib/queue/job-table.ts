import { o } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { float, int, nullable, text } from "../db/fields.ts";
import { type NewRow, recordset, statement } from "../db/statement.ts";
import { isJobAmong, JOBS } from "./pg-boss-internals.ts";

// pg-boss's `insert` and `deleteJob` take one queue a statement, and a set may hold a job for each of many apps.
// Its manual offers the job table for loading in bulk. `isJobAmong` says why deleting goes there too.

const jobRef = { id: o.id, queue: text() };

const newJob = {
  ...jobRef,
  data: nullable(o.payload),
  priority: nullable(int()),
  groupId: nullable(text()),
  delaySeconds: nullable(float()),
};

// Our queues keep every default, so the table's own defaults are right.
const INSERT = statement(
  { takes: { added: recordset(newJob) } },
  ({ added }) => `
    insert into ${JOBS} (id, name, data, priority, group_id, start_after)
    select id, queue, data, coalesce(priority, 0), "groupId", now() + coalesce("delaySeconds", 0) * interval '1 second'
    from ${added} on conflict do nothing`,
);

/** A job whose ID is already in its queue is passed over. */
export const insertJobs = (tx: Transaction, added: NewRow<typeof newJob>[]) => tx.write(INSERT, { added });

const DELETE = statement(
  { takes: { wanted: recordset(jobRef) } },
  ({ wanted }) => `delete from ${JOBS} where ${isJobAmong(wanted, "wanted.queue")}`,
);

export const deleteJobs = (tx: Transaction, wanted: NewRow<typeof jobRef>[]) => tx.write(DELETE, { wanted });
