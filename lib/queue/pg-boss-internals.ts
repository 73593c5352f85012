import manifest from "pg-boss/package.json" with { type: "json" };
import { o } from "../db/aliases.ts";
import type { Sql } from "../db/database.ts";
import { like, listOf, text } from "../db/fields.ts";
import { statement } from "../db/statement.ts";

// The only parts of pg-boss that its documentation leaves out, and the reason why its version is pinned.
// A later pg-boss may leave indexes to be built in the background. `installQueue` must then wait for them
// (`getBamStatus`), since web and worker have neither the right nor the time to build one.

export const SCHEMA = "postproof_queue";

/** The partition of the job table that holds every queue without one of its own. */
export const JOBS = `${SCHEMA}.job_common`;

/** What `schemaVersion()` gives once this pg-boss has migrated. */
export const SCHEMA_VERSION = manifest.pgboss.schema;

/** These serve pg-boss's limit per group and its monitor, which are off. The planner would prefer the second to the primary key. */
export const DROP_UNUSED_INDEXES = `drop index if exists ${SCHEMA}.job_common_i7, ${SCHEMA}.job_common_i15`;

/**
 * An SQL condition: the job is one that a row `wanted` of `rows` names. A queue is mostly empty, so PostgreSQL expects
 * one job in it, and for a join would read them all. A burst would then drain at a hundred mails a second.
 */
export const isJobAmong = (rows: string, queue: string) => `ctid = any(array(
  select (select ctid from ${JOBS} where name = ${queue} and id = wanted.id) from ${rows}))`;

/** The statement of `fetch`, with that condition in place of its join. */
export const withoutJoin = (fetch: string) =>
  fetch.replace(
    /FROM next\s+WHERE name = ('[^']+') AND j\.id = next\.id/,
    (_, queue) => `WHERE ${isJobAmong("next wanted", queue)}`,
  );

const WITHOUT_JOB = statement(
  { takes: { name: text(), ids: listOf(o.id) }, gives: { id: like(o.id, "wanted.id") } },
  ({ name, ids }, columns) => `
    select ${columns} from unnest(${ids}) as wanted(id)
    where (select j.state < 'active' from ${JOBS} j where j.name = ${name} and j.id = wanted.id) is not true`,
);

/** Those of `ids` that have no job waiting. `findJobs` takes one ID a statement, and a sweep asks about a thousand. */
export async function idsWithoutJob(sql: Sql, name: string, ids: string[]): Promise<string[]> {
  return (await sql.run(WITHOUT_JOB, { name, ids })).map((row) => row.id);
}

// It steps from one name to the next in the index, so a queue that is empty costs nothing.
const WITH_DUE_JOBS = statement(
  { takes: { prefix: text() }, gives: { name: text("q.name") } },
  ({ prefix }, columns) => `
    with recursive q(name) as (
      select ''::text
      union all
      select (select j.name from ${JOBS} j where j.name > q.name order by j.name limit 1)
      from q where q.name is not null
    )
    select ${columns} from q where case when starts_with(q.name, ${prefix}) then now() >= (
      select j.start_after from ${JOBS} j where j.name = q.name and j.state = 'created' and j.blocked = false
      order by j.start_after limit 1) end`,
);

/** The queues with this prefix that have a job due. pg-boss can only count the jobs of each queue in turn. */
export async function queuesWithDueJobs(sql: Sql, prefix: string): Promise<string[]> {
  return (await sql.run(WITH_DUE_JOBS, { prefix })).map((row) => row.name);
}
