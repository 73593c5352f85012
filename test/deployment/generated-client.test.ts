import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../../cli/local/programs.ts";
import { createKit, startPostproof } from "../../lib/testing/any-runner.ts";
import { scratchFolder } from "../support/files.ts";

test("a Python client that Redocly generates from /openapi.json runs a verification", async () => {
  const stack = await startPostproof();
  onTestFinished(stack.stop);
  const kit = createKit({ env: stack.env });
  const cwd = scratchFolder();
  const quiet = { REDOCLY_TELEMETRY: "off", REDOCLY_SUPPRESS_UPDATE_NOTICE: "true" };
  const env = { PATH: process.env.PATH, ...quiet, ...stack.env, EMAIL: kit.email, PYTHONPATH: cwd };
  // It asks for a name that ends in .ts, and writes postproof.py.
  const flags = ["--generator", "python", "--output", "postproof.ts"];
  await run("redocly", ["generate-client", `${kit.url}/openapi.json`, ...flags], { cwd, env });

  // Debian's own Python, which has python3-httpx.
  const python = run("/usr/bin/python3", [join(import.meta.dirname, "generated-client.py")], { env });
  onTestFinished(() => python.child.kill());
  const [printed] = await Promise.race([once(python.child.stdout, "data"), python]);
  const request_id = printed.trim();
  python.child.stdin.end((await kit.waitForMail({ request_id })).code);
  await python;
  expect((await kit.client.status(request_id)).status).toBe("verified");
});
