import { eq, sql } from "drizzle-orm";
import type { Settings } from "../config/settings.ts";
import type { Transaction } from "../db/database.ts";
import { purges } from "../db/schema/purges.ts";
import { tryLock } from "../db/try-lock.ts";
import type { Services } from "../services.ts";

/** `next` is where the following batch starts. Without it, the pass is over. */
type Batch = { removed: number; next?: string };

export type Purge = {
  /** The pause between two passes. */
  everySeconds: number;
  batch(tx: Transaction, settings: Settings, place: string | undefined): Promise<Batch>;
};

// A batch is followed by a rest this many times its own length, so a busy database gets longer rests.
const REST_FACTOR = 12;
const TURN_TAKEN_MS = 1000;

const waitMs = sql`1000 * date_part('epoch', ${purges.dueAt} - clock_timestamp())`.mapWith(Number);

/**
 * Runs one batch if it is due and no other worker is purging. Gives the milliseconds until the next is due.
 * It allows only index scans: where many rows are due, the ordinary planner may read them all to pick a batch.
 */
export function runPurge({ db, settings, counters }: Services, name: string, purge: Purge): Promise<number> {
  return db.transaction(async (tx) => {
    const [isOurTurn, [progress]] = await Promise.all([
      tryLock(tx, "postproof purge"),
      tx.orm.select({ place: purges.place, waitMs }).from(purges).where(eq(purges.name, name)),
    ]);
    if (progress && progress.waitMs > 0) return progress.waitMs;
    if (!isOurTurn) return TURN_TAKEN_MS;

    const { removed, next } = await purge.batch(tx, settings, progress?.place ?? undefined);
    if (removed > 0) tx.afterCommit(() => counters.add("purged", name, removed));
    const reached =
      next === undefined
        ? {
            place: null,
            dueAt: sql`clock_timestamp() + ${purge.everySeconds} * interval '1 second'`,
            caughtUpAt: sql`clock_timestamp()`,
          }
        : { place: next, dueAt: sql`clock_timestamp() + ${REST_FACTOR} * (clock_timestamp() - now())` };
    const [saved] = await tx.orm
      .insert(purges)
      .values({ name, ...reached })
      .onConflictDoUpdate({ target: purges.name, set: reached })
      .returning({ waitMs });
    return saved?.waitMs ?? 0;
  });
}
