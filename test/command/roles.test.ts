import { expect, test } from "vitest";
import { freePort } from "../../cli/local/ports.ts";
import { createKey } from "../../lib/api-keys/keys.ts";
import { runCommand, startCommand } from "../support/command.ts";
import { otherConnection } from "../support/database.ts";
import { systemForFile, uniqueEmail } from "../support/system.ts";

const system = await systemForFile({}, { worker: false });
const { environment, relay } = system;
const apiKey = await createKey(system.runtime.db, "tests");

const post = (port, path, body, key = apiKey) =>
  fetch(`http://127.0.0.1:${port}/api/v1${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify(body),
  });

test("serve does the whole job, and writes nothing but JSON lines", async () => {
  const serve = startCommand(["serve"], environment);
  const { port } = await serve.logged("web started");
  const email = uniqueEmail();
  expect((await post(port, "/verifications", { email })).status).toBe(202);
  const { token } = await system.mailTo(email);
  for (const path of [`/v/${token}`, `/v/${token}%`, "/healthz", "/readyz", "/nowhere"]) {
    await (await fetch(`http://127.0.0.1:${port}${path}`)).arrayBuffer();
  }
  expect((await post(port, "/verifications/confirm", { token })).status).toBe(200);

  const { code, stdout, stderr } = await serve.stop();
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/^(\{.*\}\n)+$/);
  expect(serve.lines().map((line) => line.event)).toContain("token.consumed");
  for (const secret of [email, token, apiKey]) expect(stdout).not.toContain(secret);
});

test("web alone queues the mail, and a worker alone sends it and answers /healthz", async () => {
  const { port } = await startCommand(["web"], environment).logged("web started");
  const email = uniqueEmail();
  const { request_id } = await (await post(port, "/verifications", { email })).json();
  expect(await system.story(request_id)).toMatchObject([{ status: "queued" }]);

  const workerPort = await freePort();
  await startCommand(["worker"], { ...environment, POSTPROOF_WORKER_PORT: workerPort }).logged(
    "worker started",
  );
  await system.attemptOnce(request_id, { status: "sent" });
  expect(await (await fetch(`http://127.0.0.1:${workerPort}/healthz`)).json()).toEqual({ status: "ok" });
  expect((await post(workerPort, "/verifications", { email })).status).toBe(404);

  expect(await runCommand(["web"], { ...environment, PORT: port })).toMatchObject({
    code: 1,
    stderr: `Cannot listen on 127.0.0.1:${port}: the port is in use.\n`,
  });
});

test("SIGTERM lets a worker finish and record the mail in hand", async () => {
  const worker = startCommand(["worker"], environment);
  const email = uniqueEmail();
  relay.setFault(email, { kind: "stall" });
  const { requestId } = await system.request(email);
  await expect.poll(() => relay.tries(email)).toBe(1);

  const ended = worker.stop();
  await worker.logged("stopping");
  relay.setFault(email, undefined);
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
  expect(await system.story(requestId)).toMatchObject([{ status: "sent", outbox: { tries: 1 } }]);
  expect(system.mailsTo(email)).toHaveLength(1);
});

test("SIGTERM lets web answer the call in hand", async () => {
  const web = startCommand(["web"], environment);
  const { port } = await web.logged("web started");
  const holder = await otherConnection(system);
  await holder.query("begin; lock table postproof.users");
  const answer = post(port, "/verifications", { email: uniqueEmail() });
  const waiting =
    "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  await expect.poll(() => system.sql(waiting)).not.toEqual([]);

  const ended = web.stop();
  await web.logged("stopping");
  await holder.query("rollback");
  expect((await answer).status).toBe(202);
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

test("a key is printed once and alone, and stops working as soon as it is revoked", async () => {
  const keys = (...args) => runCommand(["keys", ...args], { DATABASE_URL: environment.DATABASE_URL });
  const { port } = await startCommand(["web"], environment).logged("web started");
  const { stdout } = await keys("create", "shop");
  expect(stdout).toMatch(/^pp_\w+\n$/);
  const key = stdout.trim();
  expect(await keys("create", "shop")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("exists"),
  });
  const listed = (await keys("list")).stdout;
  expect(listed).toMatch(/^shop\t.*\tlive$/m);
  expect(listed).not.toContain(key);

  expect((await post(port, "/verifications", { email: uniqueEmail() }, key)).status).toBe(202);
  expect(await keys("revoke", "shop")).toMatchObject({ code: 0 });
  expect((await post(port, "/verifications", { email: uniqueEmail() }, key)).status).toBe(401);
  expect(await keys("revoke", "shop")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No live key"),
  });
});
