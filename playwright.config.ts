import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { withPostproof } from "./lib/testing/index.ts";
import { browserOnPath } from "./scripts/browser.ts";

// CI sums the runners' results from this folder.
const reports = process.env.TEST_REPORTS;

// Many tests start a stack of their own, and each would compile the same code again.
process.env.NODE_COMPILE_CACHE ??= join(import.meta.dirname, "node_modules/.cache/node");

export default withPostproof(
  defineConfig({
    testDir: "e2e",
    fullyParallel: true,
    forbidOnly: Boolean(process.env.CI),
    reporter: reports ? [["list"], ["json", { outputFile: `${reports}/e2e.json` }]] : "list",
    // More than a small machine has cores, since many tests wait for a page's next refresh or a mail's next try.
    workers: 4,
    timeout: 60_000,
    expect: { timeout: 15_000 },
    use: {
      // Set once the stack is up, before the workers read this file.
      baseURL: process.env.POSTPROOF_URL,
      launchOptions: { executablePath: browserOnPath() },
      screenshot: "only-on-failure",
    },
  }),
  { settings: { POSTPROOF_PUBLIC_REQUESTS: "true" } },
);
