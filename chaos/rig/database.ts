import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import { failOver, type Server, startReplica, startServer } from "./cluster.ts";

const DUMP_PAGE = 10_000;

/** A condition on `pg_stat_activity`. */
export const OF_PRODUCT = "application_name like 'postproof%'";

const poolFor = ({ url }: Server) =>
  new pg.Pool({ connectionString: url, max: 1, application_name: "chaos" }).on("error", () => {});

/** A durable PostgreSQL of the run's own, which can be stopped without warning, or replaced by a replica. */
export async function startDatabase() {
  let primary = await startServer();
  let former: Server | undefined;
  let pool = poolFor(primary);
  const query = async <Row>(text: string) => (await pool.query(text)).rows as Row[];

  async function* linesOfDump() {
    const tables = await query<{ name: string }>(
      `select c.oid::regclass::text as name from pg_class c join pg_namespace n on n.oid = c.relnamespace
       where c.relkind in ('r', 'v') and (n.nspname like 'postproof%' or n.nspname = 'witness')`,
    );
    await query("begin isolation level repeatable read; set local timezone = 'UTC'");
    for (const { name } of tables) {
      await query(`declare dump cursor for select
        json_build_object('table', '${name}', 'row', t)::text as line from ${name} t`);
      for (;;) {
        const page = await query<{ line: string }>(`fetch ${DUMP_PAGE} from dump`);
        if (page.length === 0) break;
        yield page.map(({ line }) => `${line.replaceAll("\n", " ")}\n`).join("");
      }
      await query("close dump");
    }
    await query("commit");
  }

  return {
    primary: () => primary,
    query,
    /** Every row of every table and view. */
    dump: (file: string) => pipeline(linesOfDump, createWriteStream(file)),
    crash: () => primary.crash(),
    restart: () => primary.resume(),
    /** Another session holds what `lock` takes, for as long as `meanwhile` lasts. */
    async holding(lock: string, meanwhile: () => Promise<unknown>) {
      const client = new pg.Client(primary.url);
      await client.connect();
      try {
        await client.query("begin");
        if ((await client.query(lock)).rowCount === 0) throw new Error(`No row to lock: ${lock}`);
        await meanwhile();
      } finally {
        await client.end();
      }
    },
    /** Gives the new primary's URL. The old one answers, read-only, until the next failover. */
    async failOver() {
      await former?.stop();
      former = primary;
      primary = await startReplica(former);
      await failOver(former, primary);
      // Or it would call on its own old primary when its turn comes to stand by.
      await primary.set({ primary_conninfo: "" });
      void pool.end();
      pool = poolFor(primary);
      return primary.url;
    },
    async stop() {
      await pool.end();
      await Promise.all([primary.stop(), former?.stop()]);
    },
  };
}
