import { randomBytes } from "node:crypto";
import pg from "pg";
import { startPostgres } from "../cli/local/postgres.ts";
import { startSink } from "./sink.ts";

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** What a scenario stands on: PostgreSQL with its default settings, and SMTP sinks. `running` stops them. */
export async function startRig(running: AsyncDisposableStack) {
  const hold = <Part extends { stop(): unknown }>(part: Part) =>
    running.adopt(part, async () => void (await part.stop()));
  const postgres = hold(await startPostgres());

  function connect(url: string) {
    const pool = new pg.Pool({ connectionString: url, max: 2 });
    // `end` resolves before its sockets have closed, so they can still hear PostgreSQL stop.
    running.defer(() => pool.on("error", () => {}).end());
    return async <Row = Record<string, unknown>>(text: string, values?: unknown[]) =>
      (await pool.query(text, values)).rows as Row[];
  }
  const administer = connect(postgres.url);

  return {
    hold,
    startSink: async (options?: Parameters<typeof startSink>[0]) => hold(await startSink(options)),
    /** An empty database. Its `sql` has no deadline. */
    async createDatabase() {
      const name = `bench_${randomBytes(4).toString("hex")}`;
      await administer(`create database ${name}`);
      const url = Object.assign(new URL(postgres.url), { pathname: name }).href;
      return { url, sql: connect(url) };
    },
  };
}
