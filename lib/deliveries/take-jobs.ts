import type { Transaction } from "../db/database.ts";
import type { Queue } from "../queue/queue.ts";
import { type MailJob, PRIORITY } from "./policy.ts";

/** What one claim may take. */
export type Room = {
  free: number;
  /** How many of `free` may be retries and bulk mail. */
  background: number;
  /** Counts the claims that took anything. */
  turn?: number;
  /** The last claim left nothing that was due. */
  isCaughtUp?: boolean;
  ignoredDomains?: string[];
  withoutRetries?: boolean;
  onlyPinned?: boolean;
};

const only = (priority: number) => ({ minPriority: priority, maxPriority: priority });
const FRESH = only(PRIORITY.fresh);
const USUAL_ORDER = [FRESH, { minPriority: PRIORITY.bulk, maxPriority: PRIORITY.retry }];
// Where little is due, one look at all priorities finds it.
const ALL = { minPriority: PRIORITY.bulk, maxPriority: PRIORITY.fresh };
// One claim in ten begins with retries, and one with bulk mail, so that no flood of other mail can starve either.
const TURNS = 10;
const ORDER_OF_TURN = new Map([
  [4, [only(PRIORITY.retry), FRESH, only(PRIORITY.bulk)]],
  [9, [only(PRIORITY.bulk), FRESH, only(PRIORITY.retry)]],
]);

function orderOf({ onlyPinned, withoutRetries, isCaughtUp, turn = 0 }: Room) {
  if (onlyPinned) return [only(PRIORITY.pinned)];
  if (withoutRetries) return [FRESH, only(PRIORITY.bulk)];
  return isCaughtUp ? [ALL, FRESH] : (ORDER_OF_TURN.get(turn % TURNS) ?? USUAL_ORDER);
}

/** Takes an app's due jobs, and gives their attempts' IDs. `drained` says that none was left for lack of room. */
export async function takeJobs(queue: Queue, tx: Transaction, room: Room & { app: string }) {
  const attemptIds: string[] = [];
  let { background } = room;
  let drained = true;
  for (const priorities of orderOf(room)) {
    const batchSize = Math.min(room.free - attemptIds.length, priorities === FRESH ? Infinity : background);
    const options = { ...priorities, batchSize, ignoreGroups: room.ignoredDomains };
    const jobs = batchSize > 0 ? await queue.take<MailJob>(tx, "mail", room.app, options) : [];
    attemptIds.push(...jobs.map((job) => job.data.attempt_id));
    if (priorities !== FRESH) background -= jobs.length;
    drained &&= jobs.length < batchSize;
    if (drained && priorities === ALL) break;
  }
  return { attemptIds, drained };
}
