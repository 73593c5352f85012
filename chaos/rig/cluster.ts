import { rmSync } from "node:fs";
import { appendFile, chmod, copyFile, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pWaitFor from "p-wait-for";
import pg from "pg";
import { startPostgres } from "../../cli/local/postgres.ts";
import { isRoot, run } from "../../cli/local/programs.ts";

/** A PostgreSQL that can be set up and broken at will, as a shared one cannot. */
export type Server = Awaited<ReturnType<typeof runServer>>;

async function newParent(under: string) {
  const parent = await mkdtemp(join(under, "postproof-cluster-"));
  await chmod(parent, 0o755);
  return parent;
}

async function runServer(parent: string) {
  const home = join(parent, "home");
  let postgres = await startPostgres({ folder: home });
  const { url } = postgres;
  const remove = () => rmSync(parent, { recursive: true, force: true, maxRetries: 3 });
  process.once("exit", remove);

  async function query(text: string) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  return {
    url,
    home,
    query,
    /** Changes settings for every session, with no restart. */
    async set(settings: Record<string, string>) {
      const lines = Object.entries(settings).map(([name, value]) => `${name} = '${value}'\n`);
      await appendFile(join(home, "data", "postgresql.auto.conf"), lines.join(""));
      await query("select pg_reload_conf()");
      for (const [name, value] of Object.entries(settings)) {
        await pWaitFor(async () => (await query(`show ${name}`))[0][name] === value);
      }
    },
    halt: () => postgres.stop(),
    /** PostgreSQL's immediate shutdown: no checkpoint, and whatever was only in memory is gone. */
    async crash() {
      const pid = Number.parseInt(await readFile(join(home, "data", "postmaster.pid"), "utf8"), 10);
      process.kill(pid, "SIGQUIT");
      await postgres.crashed;
    },
    async resume() {
      postgres = await startPostgres({ folder: home, port: Number(new URL(url).port) });
    },
    async stop() {
      await postgres.stop();
      process.off("exit", remove);
      remove();
    },
  };
}

/** Its files lie in a new folder `under` this one. */
export const startServer = async (under = tmpdir()) => runServer(await newParent(under));

/** A streaming replica, whose name in `synchronous_standby_names` is `replica`. */
export async function startReplica(primary: Server): Promise<Server> {
  const parent = await newParent(tmpdir());
  const home = join(parent, "home");
  await run("pg_basebackup", [
    `--dbname=${primary.url}?application_name=replica`,
    `--pgdata=${join(home, "data")}`,
    ...["--write-recovery-conf", "--checkpoint=fast", "--no-sync"],
  ]);
  await copyFile(join(primary.home, "password"), join(home, "password"));
  if (isRoot) await run("chown", ["-R", "nobody", home]);
  await chmod(join(home, "data"), 0o700);
  const replica = await runServer(parent);
  await pWaitFor(async () => (await primary.query("select from pg_stat_replication")).length > 0);
  return replica;
}

/** The replica takes over with every commit, and the old primary comes back read-only where it was. */
export async function failOver(primary: Server, replica: Server) {
  await primary.halt();
  await replica.query("select pg_promote()");
  await writeFile(join(primary.home, "data", "standby.signal"), "");
  await primary.resume();
}

/** From now on every commit waits for a synchronous standby that is not there. Gives what ends that. */
export async function loseStandby(server: Server) {
  await server.set({ synchronous_standby_names: "gone" });
  // Commits learn of the setting only through the checkpointer, which reads it before its next checkpoint.
  await server.query("checkpoint");
  return () => server.set({ synchronous_standby_names: "" });
}
