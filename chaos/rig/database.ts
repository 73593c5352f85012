import { randomUUID } from "node:crypto";
import { createWriteStream, realpathSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import { startPostgres } from "../../cli/local/postgres.ts";

const DUMP_PAGE = 10_000;

/** A durable PostgreSQL of the run's own, which can be stopped without warning. */
export async function startDatabase() {
  const folder = join(tmpdir(), `postproof-chaos-postgres-${randomUUID()}`);
  let postgres = await startPostgres({ folder });
  const { url } = postgres;
  const remove = () => {
    for (const path of [realpathSync(folder), folder])
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once("exit", remove);
  const pool = new pg.Pool({ connectionString: url, max: 1, application_name: "chaos" });
  pool.on("error", () => {});
  const query = async <Row>(text: string) => (await pool.query(text)).rows as Row[];

  async function* linesOfDump() {
    const tables = await query<{ name: string }>(
      `select c.oid::regclass::text as name from pg_class c join pg_namespace n on n.oid = c.relnamespace
       where c.relkind = 'r' and (n.nspname like 'postproof%' or n.nspname = 'witness')`,
    );
    await query("begin isolation level repeatable read; set local timezone = 'UTC'");
    for (const { name } of tables) {
      await query(`declare dump cursor for select
        json_build_object('table', '${name}', 'tx', t.xmin::text::bigint, 'row', t)::text as line from ${name} t`);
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
    url,
    query,
    /** Every row of every table, with the transaction that last wrote it. */
    dump: (file: string) => pipeline(linesOfDump, createWriteStream(file)),
    /** PostgreSQL's immediate shutdown: no checkpoint, and whatever was only in memory is gone. */
    async crash() {
      const pid = Number.parseInt(await readFile(join(folder, "data", "postmaster.pid"), "utf8"), 10);
      process.kill(pid, "SIGQUIT");
      await postgres.crashed;
    },
    async restart() {
      postgres = await startPostgres({ folder, port: Number(new URL(url).port) });
    },
    async stop() {
      await pool.end();
      await postgres.stop();
      process.off("exit", remove);
      remove();
    },
  };
}
