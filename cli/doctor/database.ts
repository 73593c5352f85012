import { listKeys } from "../../lib/api-keys/keys.ts";
import { formatDuration } from "../../lib/base/durations.ts";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { describeError } from "../../lib/base/redact.ts";
import { Client } from "../../lib/db/client.ts";
import { connectionConfig } from "../../lib/db/connection-config.ts";
import { type Database, openDatabase, type Sql } from "../../lib/db/database.ts";
import { bool, int } from "../../lib/db/fields.ts";
import { forOperator, requireMigrated } from "../../lib/db/require-migrated.ts";
import { statement } from "../../lib/db/statement.ts";
import { readBacklog } from "../../lib/deliveries/backlog.ts";
import { liveWorkers } from "../../lib/deliveries/workers.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";

const OLDEST_MAJOR = 15;
// The same as the alert's: greylisting and a short outage pass sooner.
const LONG_WAIT_SECONDS = 600;

const SERVER = statement(
  {
    gives: {
      major: int("current_setting('server_version_num')::int / 10000"),
      fsync: bool("current_setting('fsync')"),
    },
  },
  (_, columns) => `select ${columns}`,
);

async function checkServer(db: Database): Promise<Finding[]> {
  const [server] = await db.run(SERVER, {});
  if (!server || server.major < OLDEST_MAJOR) {
    return [fault(`PostgreSQL ${server?.major} is too old.`, `Use PostgreSQL ${OLDEST_MAJOR} or later.`)];
  }
  await requireMigrated(db);
  const way = (await db.isPooled()) ? " through a pooler" : "";
  const findings = [ok(`PostgreSQL ${server.major} answers${way}, and is up to date.`)];
  if (!server.fsync) {
    findings.push(
      warning(
        "A crash of PostgreSQL's machine can lose accepted mail.",
        "Set fsync = on in postgresql.conf.",
      ),
    );
  }
  if ((await listKeys(db)).every((key) => key.revokedAt)) {
    findings.push(warning("There is no API key.", "Run: postproof keys create NAME"));
  }
  return findings;
}

async function checkTls(url: string): Promise<Finding[]> {
  const client = new Client(connectionConfig(url)).on("error", () => {});
  await client.connect().finally(() => client.end());
  if (!client.wasRefusedTls) return [];
  return [
    warning(
      "Addresses travel to the database in clear text, since it offers no TLS.",
      "Turn TLS on in PostgreSQL. On a network that you trust, put sslmode=disable into DATABASE_URL.",
    ),
  ];
}

async function checkWorkers(db: Sql): Promise<Finding[]> {
  const { length } = await liveWorkers(db);
  const { depth, oldestSeconds } = await readBacklog(db);
  const waiting = `Waiting mail: ${depth}${depth > 0 ? `, the oldest for ${formatDuration(oldestSeconds)}` : ""}.`;
  if (length === 0)
    return [fault(`None is running. ${waiting}`, "Start postproof worker, or postproof serve.")];
  const text = `${length} running. ${waiting}`;
  return [
    oldestSeconds < LONG_WAIT_SECONDS ? ok(text) : warning(text, 'See "Mail is late" in docs/runbook.md.'),
  ];
}

function faultOfError(thrown: unknown): Finding {
  const error = forOperator(thrown);
  if (error instanceof OperatorError) return fault("The database cannot be used as it is.", error.message);
  return fault(
    `It does not answer (${describeError(error).message}).`,
    "Check the host, port, user, password and name in DATABASE_URL, and that PostgreSQL is running.",
  );
}

/** Workers are known only through the database, so they are checked where that is sound. */
export async function checkDatabase(url: string): Promise<{ database: Finding[]; workers?: Finding[] }> {
  let db: Database | undefined;
  try {
    db = openDatabase(url);
    const database = [...(await checkServer(db)), ...(await checkTls(url))];
    const isSound = database.every((finding) => finding.level !== "fault");
    return { database, workers: isSound ? await checkWorkers(db) : undefined };
  } catch (error) {
    return { database: [faultOfError(error)] };
  } finally {
    await db?.close();
  }
}
