import { printTable } from "../figures.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { runRound } from "../round.ts";

const SIZE = 4000;
const ROUNDS = 5;

/** What one verified address leaves on disk, with the slack that real updates leave in tables and indexes. */
export async function run(rig: Rig) {
  const postproof = await startPostproof(rig);
  const { sql } = postproof;
  const [start] = await sql<{ lsn: string }>("select pg_current_wal_lsn() as lsn");
  for (let round = 0; round < ROUNDS; round++) {
    await runRound(postproof, SIZE);
    await sql("vacuum");
  }
  const tables = await sql<{ name: string; rows: number; indexes: number }>(
    `select relname as name, pg_table_size(relid)::float / $1 as rows, pg_indexes_size(relid)::float / $1 as indexes
     from pg_stat_user_tables where pg_total_relation_size(relid) > 20 * $1 order by pg_total_relation_size(relid) desc`,
    [SIZE * ROUNDS],
  );
  const [wal] = await sql<{ bytes: number }>("select (pg_current_wal_lsn() - $1)::float as bytes", [
    start?.lsn,
  ]);
  const total = (part: "rows" | "indexes") => tables.reduce((sum, table) => sum + table[part], 0);
  printTable(
    ["Bytes per verification", "Rows", "Indexes"],
    [
      ...tables.map(({ name, rows, indexes }) => [`\`${name}\``, rows, indexes]),
      ["All", total("rows"), total("indexes")],
      ["Write-ahead log", (wal?.bytes ?? 0) / (SIZE * ROUNDS), ""],
    ],
  );
}
