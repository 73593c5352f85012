import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { parseEnv } from "node:util";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../lib/http/listen.ts";
import { createKit } from "../../lib/testing/kit.ts";
import { scratchFolder } from "../../test/support/files.ts";
import { freePort, LOOPBACK } from "./ports.ts";
import { run } from "./programs.ts";
import { holdWebPort } from "./web-port.ts";

const COMMAND = resolve("bin/postproof.js");
const { DATABASE_URL, SMTP_URL, PORT, ...env } = process.env;

async function startLocal(cwd, ...flags) {
  const child = spawn(COMMAND, ["local", ...flags], { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const end = (signal) => {
    child.kill(signal);
    return closed;
  };
  onTestFinished(() => end("SIGTERM"));
  let banner = "";
  for await (const line of createInterface(child.stdout)) {
    banner += `${line}\n`;
    if (line.includes("Ctrl-C")) break;
  }
  child.stdout.resume();
  expect(banner, "what it printed at its start").toContain("Ctrl-C");
  return { banner, end, variables: parseEnv(readFileSync(join(cwd, ".postproof/env"), "utf8")) };
}

async function askAppDatabase({ variables }, query) {
  const pool = new pg.Pool({ connectionString: variables.POSTPROOF_TEST_DATABASE_URL });
  return (await pool.query(query).finally(() => pool.end())).rows;
}

const answers = (url) =>
  fetch(url).then(
    () => true,
    () => false,
  );

test("the local stack keeps its data through a kill, serves the other commands, and leaves nothing running", async () => {
  const cwd = scratchFolder();
  chmodSync(cwd, 0o711);
  const port = await freePort();
  writeFileSync(join(cwd, ".env"), `\uFEFFPORT="${port}"\r\nPOSTPROOF_PUBLIC_REQUESTS=\r\n`);

  const first = await startLocal(cwd, "--settings", ".env");
  expect(first.banner).toContain(`http://${LOOPBACK}:${port}\n`);
  expect(first.variables).not.toHaveProperty("DATABASE_URL");
  expect((await fetch(first.variables.POSTPROOF_URL)).status, "the request form").toBe(200);
  const before = createKit({ env: first.variables });
  const { attempt, token } = await before.waitForMail(await before.request());
  expect((await run(COMMAND, ["keys", "list"], { cwd, env })).stdout).toMatch(/^local\t/);
  const inShell = await run("sh", ["-c", ". .postproof/env && printenv"], { cwd, env: { PATH: env.PATH } });
  expect(parseEnv(inShell.stdout)).toMatchObject(first.variables);
  await askAppDatabase(first, "create table kept as select to_regnamespace('postproof') as ours");
  await first.end("SIGKILL");
  await expect.poll(() => answers(first.variables.MAILPIT_URL)).toBe(false);

  const second = await startLocal(cwd);
  expect(second.variables.POSTPROOF_API_KEY).toBe(first.variables.POSTPROOF_API_KEY);
  expect(await askAppDatabase(second, "table kept")).toEqual([{ ours: null }]);
  const kit = createKit({ env: second.variables });
  expect((await kit.waitForMail(attempt)).token).toBe(token);
  expect(await kit.client.confirm({ token })).toMatchObject({ status: "verified" });
  await expect(run(COMMAND, ["local"], { cwd, env })).rejects.toThrow(/already running/);

  expect(await second.end("SIGINT")).toEqual([0, null]);
  expect(await answers(second.variables.MAILPIT_URL)).toBe(false);
  expect(() => readFileSync(join(cwd, ".postproof/postgres/data/postmaster.pid"))).toThrow(/ENOENT/);
}, 600_000);

test("in a host app's folder, neither the stack nor the other commands touch its database, relay or port", async () => {
  let calls = 0;
  const hostsOwn = createServer((socket) => {
    calls++;
    socket.destroy();
  });
  await once(hostsOwn.listen(0, LOOPBACK), "listening");
  onTestFinished(() => void hostsOwn.close());
  const { port } = hostsOwn.address();
  const lines = [
    `DATABASE_URL=postgres://shop@${LOOPBACK}:${port}/shop`,
    `SMTP_URL=smtp://${LOOPBACK}:${port}`,
    `PORT=${port}`,
    "POSTPROOF_ROUTES=backup",
    `BACKUP__SMTP_URL=smtp://${LOOPBACK}:${port}`,
    "POSTPROOF_APP_NAME=Shop",
  ];
  const cwd = scratchFolder({ ".env": lines.join("\n") });
  chmodSync(cwd, 0o711);

  const { banner, variables } = await startLocal(cwd);
  expect(banner).toMatch(
    /^Left out .*: DATABASE_URL, SMTP_URL, PORT, POSTPROOF_ROUTES, BACKUP__SMTP_URL\.\n.*--settings/,
  );
  const kit = createKit({ env: variables });
  expect((await kit.waitForMail(await kit.request())).subject).toContain("Shop");
  expect((await run(COMMAND, ["keys", "list"], { cwd, env })).stdout).toMatch(/^local\t/);
  expect(calls).toBe(0);
}, 600_000);

test("a usual port that is taken gives way to a free one", async () => {
  const taken = await listen(LOOPBACK, 0, () => {});
  onTestFinished(taken.stop);
  expect(await freePort(taken.port)).not.toBe(taken.port);
  const other = await holdWebPort(taken.port, { mayDiffer: true });
  onTestFinished(other.stop);
  expect(other.port).not.toBe(taken.port);
  await expect(holdWebPort(taken.port, { mayDiffer: false })).rejects.toThrow(/the port is in use/);
});

test("web's port is held before web starts, and an early call waits for it", async () => {
  const web = await holdWebPort(0, { mayDiffer: false });
  onTestFinished(web.stop);
  await expect(listen(LOOPBACK, web.port, () => {})).rejects.toThrow(/the port is in use/);
  const early = get(`http://${LOOPBACK}:${web.port}`, { headers: { expect: "100-continue" } });
  // The server sends this as it hands a call to its listener.
  await once(early, "continue");
  web.serve((_, response) => response.writeHead(204).end());
  expect((await once(early, "response"))[0].resume().statusCode).toBe(204);
});
