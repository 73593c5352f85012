import type { Settings } from "../config/settings.ts";
import type { Transaction } from "../db/database.ts";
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
const WAIT_MS = `1000 * date_part('epoch', due_at - clock_timestamp()) as "waitMs"`;

/** Runs one batch if it is due and no other worker is purging. Gives the milliseconds until the next is due. */
export function runPurge({ db, settings, counters }: Services, name: string, purge: Purge): Promise<number> {
  return db.transaction(async (tx) => {
    const [[turn], [progress]] = await Promise.all([
      tx.query<{ ours: boolean }>("select pg_try_advisory_xact_lock(hashtext('postproof purge')) as ours"),
      tx.query<{ place: string | null; waitMs: number }>(
        `select place, ${WAIT_MS} from postproof.purges where name = $1`,
        [name],
      ),
    ]);
    if (progress && progress.waitMs > 0) return progress.waitMs;
    if (!turn?.ours) return TURN_TAKEN_MS;

    const { removed, next } = await purge.batch(tx, settings, progress?.place ?? undefined);
    if (removed > 0) tx.afterCommit(() => counters.add("purged", name, removed));
    const [saved] = await tx.query<{ waitMs: number }>(
      `insert into postproof.purges as p (name, place, due_at)
       values ($1, $2::text, clock_timestamp() + case when $2 is null
         then $3 * interval '1 second' else ${REST_FACTOR} * (clock_timestamp() - now()) end)
       on conflict (name) do update set place = excluded.place, due_at = excluded.due_at,
         caught_up_at = case when excluded.place is null then excluded.caught_up_at else p.caught_up_at end
       returning ${WAIT_MS}`,
      [name, next, purge.everySeconds],
    );
    return saved?.waitMs ?? 0;
  });
}
