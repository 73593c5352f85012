import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FILES } from "./checker/history.ts";
import type { Load } from "./load/load.ts";
import type { Rig } from "./rig/rig.ts";

// Counted from the last progress, so that a slow machine is never the reason. It spans several leases.
const STUCK_MS = 75_000;

const UNFINISHED = `select (select count(*) from postproof.verification_attempts where seed is not null)
  + (select count(*) from postproof.email_outbox where lease_until is not null)
  + (select count(*) from postproof.webhook_outbox where next_try_at is not null)
  + (select count(*) from postproof_queue.job) as count`;

const SKIP_BACKOFF = `update postproof_queue.job set start_after = now() where (name, id) in
  (select name, id from postproof_queue.job where start_after > now() for update skip locked);
  update postproof.webhook_outbox set next_try_at = now() where id in
  (select id from postproof.webhook_outbox where next_try_at > now() and lease_owner is null for update skip locked)`;

/** Waits until the system has nothing left to do, or has stopped doing it. Retries need not wait their turn. */
async function untilIdle({ database }: Rig, { client }: Load) {
  let least = Number.POSITIVE_INFINITY;
  let progressedAt = performance.now();
  while (performance.now() - progressedAt < STUCK_MS) {
    await database.query(SKIP_BACKOFF);
    const [row] = await database.query<{ count: string }>(UNFINISHED);
    const left = Number(row?.count) + client.unfinished();
    if (left === 0) return true;
    if (left < least) [least, progressedAt] = [left, performance.now()];
    await sleep(500);
  }
  return false;
}

/** Lets the load and the product finish, ends the processes, and dumps the database for the checker. */
export async function settle(rig: Rig, load: Load) {
  const [clock] = await rig.database.query<{ now: Date }>("select now()");
  rig.note({ is: "hurry", since: clock?.now.toISOString() ?? "" });
  const isWorking = await untilIdle(rig, load);
  await load.finish();
  // A call that its client gave up on may still commit, until its process has ended.
  await Promise.all(rig.webs.map((web) => web.stop()));
  if (isWorking) await untilIdle(rig, load);
  await Promise.all(rig.workers.map((worker) => worker.stop()));
  await rig.database.dump(join(rig.folder, FILES.dump));
}
