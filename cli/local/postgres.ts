import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { chown, mkdir, mkdtemp, readFile, realpath, rename, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pWaitFor from "p-wait-for";
import pg from "pg";
import { freePort, LOOPBACK } from "./ports.ts";
import { findPostgresBinaries } from "./postgres-binaries.ts";
import { isRoot, run } from "./programs.ts";
import { type Service, startService } from "./service.ts";

export type Postgres = Service & {
  /** The superuser's URL. */
  url: string;
};

const LAST_SERVER_STOP_MS = 60_000;

type Owner = { uid: number; gid: number };

/** PostgreSQL refuses to run as root. */
async function unprivilegedOwner(): Promise<Owner> {
  const id = async (flag: string) => Number((await run("id", [flag, "nobody"])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}

const succeeds = (command: Promise<unknown>) =>
  command.then(
    () => true,
    () => false,
  );

const canEnter = (owner: Owner, folder: string) => succeeds(run("test", ["-x", folder], owner));

async function makeHome(folder: string, owner: Owner | undefined) {
  await mkdir(dirname(folder), { recursive: true });
  if (!owner || (await canEnter(owner, dirname(folder)))) await mkdir(folder, { mode: 0o700 });
  else await symlink(await mkdtemp("/var/lib/postproof-"), folder);
}

async function initialise(binaries: string, home: string, owner: Owner | undefined) {
  await writeFile(join(home, "password"), randomBytes(16).toString("hex"), { mode: 0o600 });
  if (owner) for (const path of [home, join(home, "password")]) await chown(path, owner.uid, owner.gid);
  // Made under another name, so that an interrupted first start leaves no half of a cluster.
  await rm(join(home, "new"), { recursive: true, force: true });
  const access = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"];
  await run(join(binaries, "initdb"), ["--pgdata=new", "--encoding=UTF8", "--locale=C", ...access], {
    ...owner,
    cwd: home,
  });
  await rename(join(home, "new"), join(home, "data"));
}

/** A stack that was killed leaves its server shutting down, and PostgreSQL refuses to start beside that one. */
async function untilLastServerStops(binaries: string, home: string, owner: Owner | undefined) {
  const isRunning = () =>
    succeeds(run(join(binaries, "pg_ctl"), ["status", "-D", "data"], { ...owner, cwd: home }));
  if (!(await isRunning())) return;
  console.error("Waiting for PostgreSQL of the last start to stop…");
  // After the time-out, the start fails with PostgreSQL's own message, which names the process.
  await pWaitFor(async () => !(await isRunning()), {
    interval: 200,
    timeout: { milliseconds: LAST_SERVER_STOP_MS, fallback: () => {} },
  });
}

async function accepts(url: string) {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 5000 });
  await client.connect();
  await client.end();
  return true;
}

/**
 * Starts a private, durable cluster on loopback. It keeps its data in `folder`; without one it is thrown
 * away when it stops. Starting again on the same `folder` and `port` gives the same URL.
 */
export async function startPostgres(options: { folder?: string; port?: number } = {}): Promise<Postgres> {
  const owner = isRoot ? await unprivilegedOwner() : undefined;
  const folder = options.folder ?? join(tmpdir(), `postproof-postgres-${randomBytes(6).toString("hex")}`);
  if (!existsSync(folder)) {
    await rm(folder, { force: true });
    await makeHome(folder, owner);
  }
  const home = await realpath(folder);
  const versionFile = join(home, "data", "PG_VERSION");
  const major = existsSync(versionFile) ? Number(await readFile(versionFile, "utf8")) : undefined;
  const binaries = await findPostgresBinaries(major);
  if (major) await untilLastServerStops(binaries, home, owner);
  else await initialise(binaries, home, owner);

  const port = options.port ?? (await freePort());
  const url = `postgres://postgres:${await readFile(join(home, "password"), "utf8")}@${LOOPBACK}:${port}/postgres`;
  const settings = { listen_addresses: LOOPBACK, port, unix_socket_directories: "", max_connections: 400 };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const service = await startService(
    "PostgreSQL",
    [join(binaries, "postgres"), "-D", "data", ...flags],
    () => accepts(url),
    // Without a locale, PostgreSQL on macOS refuses to start.
    { ...owner, cwd: home, env: { ...process.env, LC_ALL: "C" } },
  );

  async function stop() {
    await service.stop();
    if (!options.folder) for (const path of [home, folder]) await rm(path, { recursive: true, force: true });
  }
  return { ...service, url, stop };
}

/** Gives the URL of another database in the cluster, which is made if it is not there. */
export async function keepDatabase({ url }: Postgres, name: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    const { rowCount } = await client.query("select from pg_database where datname = $1", [name]);
    if (!rowCount) await client.query(`create database ${pg.escapeIdentifier(name)}`);
  } finally {
    await client.end();
  }
  return new URL(name, url).href;
}
