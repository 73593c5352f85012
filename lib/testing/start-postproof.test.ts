import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratchFolder } from "../../test/support/files.ts";
import * as stackProcess from "./stack-process.ts";
import { startPostproof } from "./start-postproof.ts";

test.each([
  ["ready POSTPROOF_URL=http://127.0.0.1:1 ", 600_000, /another version.*npm run build/],
  ["starting", 100, /not ready after 0.1 s/],
])("the start of a stack that prints '%s' and no more fails", async (line, timeout, cause) => {
  const folder = scratchFolder({ "stack.js": `console.log("${line}"); process.stdin.resume();` });
  vi.spyOn(stackProcess, "COMMAND", "get").mockReturnValue(join(folder, "stack.js"));
  vi.spyOn(stackProcess, "START_TIMEOUT_MS", "get").mockReturnValue(timeout);
  await expect(startPostproof()).rejects.toThrow(cause);
});
