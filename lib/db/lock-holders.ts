import { setTimeout as sleep } from "node:timers/promises";
import type { Sql } from "./database.ts";
import { text } from "./fields.ts";
import { statement } from "./statement.ts";

// Our own transactions end sooner.
const LOOK_MS = 500;

// Any role may see these columns. An autovacuum has no role, and a prepared transaction no process.
const HOLDERS = statement(
  {
    gives: {
      transaction: text("l.virtualtransaction"),
      who: text(`format('%s (process %s, role %s)', coalesce(nullif(s.application_name, ''), s.backend_type, 'a session'),
        coalesce(l.pid::text, 'none'), coalesce(s.usename, 'none'))`),
      table: text("min(n.nspname || '.' || c.relname)"),
    },
  },
  (_, columns) => `
    select ${columns} from pg_locks l
    join pg_class c on c.oid = l.relation join pg_namespace n on n.oid = c.relnamespace
    left join pg_stat_activity s on s.pid = l.pid
    where l.granted and l.database = (select oid from pg_database where datname = current_database())
      and n.nspname in ('postproof', 'postproof_queue') and c.relkind in ('r', 'p')
    group by 1, 2`,
);

/**
 * Waits until the transactions that now hold a lock on our tables have ended, as a backup's does. It asks for no lock
 * itself: PostgreSQL would queue every later call behind that.
 */
export async function waitForLockHolders(sql: Sql, say: (line: string) => void): Promise<void> {
  let holders = await sql.run(HOLDERS, {});
  for (let looks = 0; holders.length > 0; looks++) {
    if (looks === 1) {
      for (const { who, table } of holders) say(`Waiting for ${who}, which holds a lock on ${table}.`);
    }
    await sleep(LOOK_MS);
    const open = new Set((await sql.run(HOLDERS, {})).map((holder) => holder.transaction));
    holders = holders.filter((holder) => open.has(holder.transaction));
  }
}
