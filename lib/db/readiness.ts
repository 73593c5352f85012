import type { Database } from "./database.ts";
import { DatabaseUnavailable, isContention } from "./errors.ts";
import { int } from "./fields.ts";
import { statement } from "./statement.ts";

/**
 * A row's lock is written to the WAL, so a read-only server refuses it, and its commit waits for the disk and the
 * synchronous standby as a request's does. It leaves no dead row, and probes do not wait for each other.
 */
export const PROBE_COMMIT = statement({}, () => "select from postproof.compatibility for key share");

// What a request takes, so this too waits behind a migration or VACUUM FULL.
const PROBE_TABLES = statement(
  {},
  () => `lock postproof.api_keys, postproof.users, postproof.verifications, postproof.verification_attempts,
    postproof.email_outbox, postproof.events, postproof.budgets in row exclusive mode`,
);

// On a full disk, writes succeed for as long as they fit into existing pages. These rows overflow into a temporary
// file of about 50 kB, which needs new space each time.
const LEAST_MEMORY = statement({}, () => "set local work_mem = '64kB'");
const BESIDE_TABLES = statement({}, () => "set local temp_tablespaces = ''");
const PROBE_SPACE = statement(
  { gives: { rows: int("count(*)") } },
  (_, columns) => `select ${columns} from generate_series(1, 4000)`,
);

const TRUST_MS = 1000;

/** Gives a check that fails unless a request could commit. However many call it, it probes once a second at most. */
export function createReadinessCheck(db: Database): () => Promise<void> {
  let answer = Promise.resolve();
  let trustedUntil = 0;

  async function probe() {
    try {
      await db.ordinaryTransaction(async (tx) => {
        for (const one of [PROBE_COMMIT, PROBE_TABLES, LEAST_MEMORY, BESIDE_TABLES, PROBE_SPACE])
          tx.write(one, {});
      });
    } catch (error) {
      throw isContention(error) ? new DatabaseUnavailable("another session has locked a table") : error;
    } finally {
      trustedUntil = performance.now() + TRUST_MS;
    }
  }

  return () => {
    if (performance.now() >= trustedUntil) {
      trustedUntil = Number.POSITIVE_INFINITY;
      answer = probe();
    }
    return answer;
  };
}
