import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";

// In a process of its own, since Next keeps its configuration for the life of one.
const SERVE_ONE_CALL = `
  import { listen } from "./lib/http/listen.ts";
  import { startNext } from "./server/next.ts";
  const { port } = await listen("127.0.0.1", 0, await startNext(process.argv[1]));
  const response = await fetch("http://127.0.0.1:" + port + "/healthz");
  process.stdout.write(await response.text(), () => process.exit());`;

test("installed in a host app, Next leaves that app's configuration alone and prints nothing", async () => {
  const hostApp = await mkdtemp(join(tmpdir(), "postproof-host-"));
  onTestFinished(() => rm(hostApp, { recursive: true }));
  await writeFile(join(hostApp, "next.config.js"), `throw new Error("The host app's configuration ran");`);
  const installed = join(hostApp, "node_modules/postproof");
  await mkdir(installed, { recursive: true });
  await symlink(resolve(".next"), join(installed, ".next"));

  const flags = ["--input-type=module", "--eval", SERVE_ONE_CALL, installed];
  expect(await promisify(execFile)(process.execPath, flags)).toEqual({
    stdout: '{"status":"ok"}',
    stderr: "",
  });
});
