// Runs the main job through the `postproof` command that is given, in an empty folder. Plain Node.js 20.11.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createClient } from "postproof/client";
import { createKit } from "postproof/kit";
import { clientInput, EXPECTED } from "./client-input.mjs";

const cwd = mkdtempSync(join(tmpdir(), "postproof-user-"));
chmodSync(cwd, 0o711);
const local = spawn(process.argv[2], ["local"], { cwd, stdio: ["ignore", "pipe", "inherit"] });
const closed = once(local, "close");
try {
  for await (const line of createInterface(local.stdout)) if (line.includes("Ctrl-C")) break;
  local.stdout.resume();
  const lines = readFileSync(join(cwd, ".postproof/env"), "utf8").matchAll(/(\w+)='(.*)'$/gm);
  const env = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  const kit = createKit({ env });
  const { request_id } = await kit.request();
  const { link, token } = await kit.waitForMail();

  const page = await fetch(link);
  assert.equal(page.status, 200);
  assert.match(await page.text(), /<form[^>]* method="post"/i);
  // Next.js serves the console, from the part of it that the package holds.
  const signIn = await (await fetch(`${env.POSTPROOF_URL}/admin`)).text();
  const [, script] = /src="(\/_next\/static\/[^"]+)"/.exec(signIn);
  assert.equal((await fetch(env.POSTPROOF_URL + script)).status, 200);
  const client = createClient({ url: env.POSTPROOF_URL });
  await client.confirm({ token });
  assert.equal((await client.status(request_id)).status, "verified");

  if (process.argv.includes("--with-client-package")) {
    const { clientJob } = await import("./client-job.mjs");
    assert.deepEqual(await clientJob(await clientInput(createKit({ env }))), EXPECTED);
  }

  local.kill("SIGINT");
  assert.deepEqual(await closed, [0, null]);
  await assert.rejects(fetch(env.MAILPIT_URL));
  console.log(`The installed command ran the main job on Node.js ${process.versions.node}.`);
} finally {
  local.kill();
  await closed;
  rmSync(cwd, { recursive: true });
}
