import { freePort } from "../cli/local/ports.ts";
import { createKey } from "../lib/api-keys/keys.ts";
import { settingsSchema } from "../lib/config/settings.ts";
import { openDatabase } from "../lib/db/database.ts";
import { migrate } from "../lib/db/migrate.ts";
import { startDistantDatabase } from "./distant-database.ts";
import { type HttpCall, hasStatus, load } from "./load.ts";
import { newPeople, type Person } from "./people.ts";
import { startNode } from "./processes.ts";
import type { Rig } from "./rig.ts";
import type { Sink } from "./sink.ts";

export type Postproof = Awaited<ReturnType<typeof startPostproof>>;

// Every budget keeps its two windows, and is counted, but refuses nothing.
const RAISED_BUDGETS = Object.fromEntries(
  Object.keys(settingsSchema.shape)
    .filter((name) => name.startsWith("POSTPROOF_LIMIT_"))
    .map((name) => [
      name,
      /PER_(ADDRESS|INBOX)$/.test(name) ? "100000000/15m,100000000/24h" : "100000000/10m",
    ]),
);

type Options = { settings?: Record<string, string>; sink?: Sink; workers?: number; oneWayMs?: number };

/** The production build on an empty database, as a web process and `workers` worker processes. */
export async function startPostproof(rig: Rig, options: Options = {}) {
  const sink = options.sink ?? (await rig.startSink());
  const database = await rig.createDatabase();
  await migrate(database.url);
  const db = openDatabase(database.url);
  const apiKey = await createKey(db, "bench").finally(db.close);
  // The workers have a network of their own, so that the round trips on the other are those of the calls.
  const distant = async () =>
    options.oneWayMs ? rig.hold(await startDistantDatabase(database.url, options.oneWayMs)) : undefined;
  const [network, workerNetwork] = [await distant(), await distant()];
  const PORT = String(await freePort());
  const url = `http://127.0.0.1:${PORT}`;
  const environment = {
    ...RAISED_BUDGETS,
    PORT,
    PUBLIC_URL: url,
    DATABASE_URL: (workerNetwork ?? database).url,
    SMTP_URL: sink.url,
    MAIL_FROM: "Acme <verify@acme.example>",
    POSTPROOF_SECRET: "a secret that only the benchmark uses",
    POSTPROOF_TRUSTED_PROXIES: "127.0.0.1",
    POSTPROOF_PUBLIC_REQUESTS: "true",
    ...options.settings,
  };

  async function addWorker(settings: Record<string, string> = {}) {
    const port = String(await freePort());
    const variables = { ...environment, ...settings, POSTPROOF_WORKER_PORT: port };
    return rig.hold(
      await startNode(["bin/postproof.js", "worker"], variables, `http://127.0.0.1:${port}/healthz`),
    );
  }
  const [web, ...workers] = await Promise.all([
    startNode(
      ["bin/postproof.js", "web"],
      { ...environment, ...(network && { DATABASE_URL: network.url }) },
      `${url}/readyz`,
    ).then(rig.hold),
    ...Array.from({ length: options.workers ?? 1 }, () => addWorker()),
  ]);

  /** A call of the host app's, with its key, or else of `person`'s browser. */
  const post = (path: string, body: unknown, person?: Person): HttpCall => ({
    method: "POST",
    path: `/api/v1${path}`,
    headers: {
      "content-type": "application/json",
      ...(person ? { "x-forwarded-for": person.ip } : { authorization: `Bearer ${apiKey}` }),
    },
    body: JSON.stringify(body),
  });
  const requestCall = ({ id, email }: Person) => post("/verifications", { email, user_id: id });
  const tokenOf = ({ email }: Person) => sink.find(email, /\/v\/(\w{40})/);

  return {
    url,
    apiKey,
    environment,
    sink,
    web,
    workers,
    addWorker,
    network,
    sql: database.sql,
    post,
    tokenOf,
    codeOf: ({ email }: Person) => sink.find(email, /^(\d{6})\r$/m),
    enrol: async (people: Person[]) => people.map(requestCall),
    isAccepted: hasStatus(202),
    confirmCall: (person: Person) => post("/verifications/confirm", { token: tokenOf(person) }, person),
    isConfirmed: (status: number, body: string) => status === 200 && body.includes('"verified"'),

    /** New people, each with a request ID and a mail in the sink. It needs a worker. */
    async mailedPeople(count: number) {
      const [people, before] = [newPeople(count), sink.count()];
      const { bodies } = await load(url, people.map(requestCall), hasStatus(202));
      await sink.untilCount(before + count);
      return people.map((person, index) => ({
        ...person,
        requestId: JSON.parse(bodies[index] ?? "").request_id as string,
      }));
    },
  };
}

/** Calls per second of a route handler that does nothing, behind Next's router. */
export async function emptyRouteRate({ url }: Postproof): Promise<number> {
  const calls = new Array<HttpCall>(4000).fill({ path: "/healthz" });
  await load(url, calls, hasStatus(200));
  return (await load(url, calls, hasStatus(200))).perSecond;
}
