import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { makeSignature } from "better-auth/crypto";
import { getMigrations } from "better-auth/db/migration";
import type pg from "pg";
import { freePort } from "../cli/local/ports.ts";
import { hasStatus, load } from "./load.ts";
import { createAuth } from "./peer/auth.ts";
import type { Person } from "./people.ts";
import { startNode } from "./processes.ts";
import type { Rig } from "./rig.ts";
import type { Contender } from "./round.ts";
import type { Sink } from "./sink.ts";

const NEXT = "node_modules/next/dist/bin/next";
const COMMANDS = {
  next: [NEXT, "start", "bench/peer", "--hostname", "127.0.0.1"],
  node: ["bench/peer/server.ts"],
};
const PEER_SECRET = "Zq8vN2kXw5Lr7Tb1Yc4Hd9Jm3Fs6Pg0AeUoIiKx";

export function buildBetterAuth() {
  const env = { ...process.env, PEER_SECRET, SMTP_URL: "smtp://127.0.0.1", NEXT_TELEMETRY_DISABLED: "1" };
  return promisify(execFile)(process.execPath, [NEXT, "build", "bench/peer"], { env });
}

/** The peer on an empty database, behind Next's router or on its own node:http adapter. */
export async function startBetterAuth(
  rig: Rig,
  server: keyof typeof COMMANDS,
  sink: Sink,
): Promise<Contender> {
  const database = await rig.createDatabase();
  const PORT = String(await freePort());
  const url = `http://127.0.0.1:${PORT}`;
  const variables = { PORT, PEER_SECRET, PUBLIC_URL: url, DATABASE_URL: database.url, SMTP_URL: sink.url };
  const { options } = createAuth(variables);
  await (await getMigrations(options)).runMigrations();
  await (options.database as pg.Pool).end();
  // As Postproof sets it for itself: otherwise a process goes cold while the others take their turns.
  rig.hold(await startNode(["--no-memory-reducer", ...COMMANDS[server]], variables, `${url}/api/auth/ok`));

  /**
   * Its best case. People exist and are signed in before the clock starts, which avoids password hashing and
   * the 500 ms floor for strangers, and they hold its cookie cache, which spares it reading their session.
   */
  async function enrol(people: Person[]) {
    await database.sql(
      `with people as (select * from json_to_recordset($1) as p(id text, email text)),
       users as (insert into "user" (id, name, email, "emailVerified") select id, '', email, false from people)
       insert into session (id, token, "userId", "expiresAt", "updatedAt")
       select id, id, id, now() + interval '7 days', now() from people`,
      [JSON.stringify(people)],
    );
    const signedIn = await Promise.all(
      people.map(async ({ id, ip }) => ({
        "x-forwarded-for": ip,
        cookie: `better-auth.session_token=${encodeURIComponent(`${id}.${await makeSignature(id, PEER_SECRET)}`)}`,
      })),
    );
    const sessionCalls = signedIn.map((headers) => ({ path: "/api/auth/get-session", headers }));
    const { cookies } = await load(url, sessionCalls, (_, body) => body.includes('"session"'));
    return people.map(({ email }, index) => ({
      method: "POST" as const,
      path: "/api/auth/send-verification-email",
      headers: {
        ...signedIn[index],
        cookie: `${signedIn[index]?.cookie}; ${cookies[index]}`,
        origin: url,
        "content-type": "application/json",
      },
      body: JSON.stringify({ email }),
    }));
  }

  return {
    url,
    sink,
    enrol,
    isAccepted: hasStatus(200),
    confirmCall: ({ email, ip }) => ({
      path: `/api/auth/verify-email?token=${sink.find(email, /token=([\w.-]+)/)}`,
      headers: { "x-forwarded-for": ip },
    }),
    isConfirmed: (status, body) => status === 200 && body.includes('"status":true'),
  };
}
