// Lets release 0.1.0 fill a database, and saves that for lib/db/upgrade.test.ts. It needs pg_dump, and a built
// checkout of the release: node scripts/store-first-release.ts FOLDER
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { simpleParser } from "mailparser";
import pWaitFor from "p-wait-for";
import { freePort, LOOPBACK } from "../cli/local/ports.ts";
import { startPostgres } from "../cli/local/postgres.ts";
import { startRelay } from "../cli/local/relay.ts";
import { listen } from "../lib/http/listen.ts";

const SAVED = "test/support/stored-by-0.1.0";
const STAFF = { email: "jo@staff.test", password: "a password for tests" };

const cwd = process.argv[2];
if (!cwd) throw new Error("Name the folder of a built checkout of release 0.1.0.");

await using running = new AsyncDisposableStack();
const hold = <Part extends { stop(): unknown }>(part: Part) =>
  running.adopt(part, async () => void (await part.stop()));
const until = (condition: () => boolean | Promise<boolean>) => pWaitFor(condition, { timeout: 60_000 });

const postgres = hold(await startPostgres());
const mails = new Map<string, string>();
const relay = hold(
  await startRelay(async ({ to, raw }) => void mails.set(to.join(), (await simpleParser(raw)).text ?? "")),
);
const hostApp = hold(await listen(LOOPBACK, 0, (_request, response) => void response.writeHead(500).end()));
const PORT = String(await freePort());
const url = `http://${LOOPBACK}:${PORT}`;
const env = {
  ...process.env,
  PORT,
  PUBLIC_URL: url,
  DATABASE_URL: postgres.url,
  SMTP_URL: relay.url,
  MAIL_FROM: "Acme <verify@acme.example>",
  POSTPROOF_SECRET: "a secret that only these tests ever use",
  POSTPROOF_TRUSTED_PROXIES: "none",
  POSTPROOF_REDIRECT_ORIGINS: "https://app.acme.example",
  POSTPROOF_WEBHOOK_URL: `http://${LOOPBACK}:${hostApp.port}/`,
  POSTPROOF_WEBHOOK_SECRET: `whsec_${"A".repeat(32)}`,
};

const command = (words: string, input = "") =>
  execFileSync(process.execPath, ["bin/postproof.js", ...words.split(" ")], { cwd, env, input })
    .toString()
    .trim();
function start(role: string) {
  const child = spawn(process.execPath, ["bin/postproof.js", role], { cwd, env, stdio: "ignore" });
  const exited = once(child, "exit");
  return hold({ stop: (signal?: NodeJS.Signals) => child.kill(signal) && exited });
}

if (command("--version") !== "0.1.0") throw new Error(`${cwd} does not hold release 0.1.0.`);
command("migrate");
const [apiKey, revokedKey] = [command("keys create shop"), command("keys create old")];
command("keys revoke old");
command(`staff add ${STAFF.email} --role support --password-stdin`, STAFF.password);
const [web, worker] = [start("web"), start("worker")];
await until(async () => (await fetch(`${url}/readyz`).catch(() => undefined))?.ok ?? false);

async function post(path: string, body: object, headers = {}) {
  const init = { method: "POST", body: JSON.stringify(body) };
  const answer = await fetch(url + path, { ...init, headers: { origin: url, ...headers } });
  return { cookie: answer.headers.get("set-cookie"), ...(await answer.json()) };
}
const api = (path: string, body = {}, headers = {}) =>
  post(`/api/v1${path}`, body, { authorization: `Bearer ${apiKey}`, ...headers });
const addressOf = (name: string) => `${name}@example.test`;
const untilEvent = (name: string, type: string, count = 1) =>
  until(async () => {
    const story = JSON.stringify(await api("/attempts/search", { email: addressOf(name) }));
    return story.split(`"type":"${type}"`).length > count;
  });

async function request(name: string, event: string, more = {}, headers = {}) {
  const { request_id } = await api("/verifications", { email: addressOf(name), ...more }, headers);
  await untilEvent(name, event);
  const text = mails.get(addressOf(name)) ?? "";
  return { requestId: request_id, token: /\/v\/(\w+)$/m.exec(text)?.[1], code: /^\d{6}$/m.exec(text)?.[0] };
}

const proven = await request("proven", "delivery.sent", { user_id: 7, metadata: { plan: "café" } });
await api("/verifications/confirm", { token: proven.token }, { "x-correlation-id": "the-proof" });
await untilEvent("proven", "webhook.retried");

const mailed = await request("mailed", "delivery.sent", {}, { "idempotency-key": "once" });
const resent = await request("resent", "delivery.sent", { redirect_url: "https://app.acme.example/in?a=1" });
await api("/verifications/confirm", { request_id: resent.requestId, code: mailed.code });
await api(`/verifications/${resent.requestId}/resend`);
await untilEvent("resent", "delivery.sent", 2);

const cancelled = await request("cancelled", "delivery.sent");
await api(`/verifications/${cancelled.requestId}/cancel`);
await api(`/verifications/${cancelled.requestId}/resend`);

relay.setFault(addressOf("dead"), { kind: "reject" });
await request("dead", "delivery.failed");
relay.setFault(addressOf("deferred"), { kind: "defer" });
await request("deferred", "delivery.retried");

const { cookie } = await post("/admin/api/auth/sign-in/email", STAFF);
await post("/admin/api/search", { q: addressOf("proven") }, { cookie: cookie.split(";")[0] });

// The worker dies with this mail in hand, so the later ones wait.
relay.setFault(addressOf("claimed"), { kind: "stall" });
await request("claimed", "delivery.claimed");
await worker.stop("SIGKILL");
await request("waiting", "outbox.committed", { locale: "de" });
await api("/verifications/batch", { items: [{ email: addressOf("bulk") }] });
await web.stop();

const tables = ["--table=postproof.*", "--table=postproof_queue.job_common"];
const format = ["--data-only", "--column-inserts", "--rows-per-insert=100"];
const dump = execFileSync("pg_dump", [...tables, ...format, postgres.url], {
  env: { ...process.env, PGTZ: "UTC" },
}).toString();
const rows = dump.split("\n").filter((line) => /^(INSERT|\t|SELECT pg_catalog\.setval)/.test(line));
const heading = "-- What release 0.1.0 stored. scripts/store-first-release.ts writes this file.";
writeFileSync(`${SAVED}.sql`, `${[heading, ...rows].join("\n")}\n`);
const known = { at: new Date(), apiKey, revokedKey, staff: STAFF, proven, mailed, resent, cancelled };
writeFileSync(`${SAVED}.json`, `${JSON.stringify(known, null, 2)}\n`);
