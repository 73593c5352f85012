import { globSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

// CI sums the runners' results from this folder.
const reports = process.env.TEST_REPORTS;

// Next.js, tracing, mocks and the working folder belong to a whole process.
const CHANGES_ITS_PROCESS = /addWeb|startWeb|[tT]racing|chdir|vi\.(mock|stub|spyOn|useFake)/;

// Loading the product costs each file over a second, so these load it once for each worker. The routes' tests
// wait for up to a minute, and stay with the files that start first.
const sharing = globSync("lib/**/*.test.ts", { exclude: ["lib/deliveries/routes/**"] }).filter(
  (file) => !CHANGES_ITS_PROCESS.test(readFileSync(file, "utf8")),
);
const notOurs = ["**/node_modules", "**/dist", ".next", ".planted", "examples", "test/deployment"];

export default defineConfig({
  test: {
    projects: [
      { test: { name: "isolated", include: ["**/*.test.{ts,tsx}"], exclude: [...notOurs, ...sharing] } },
      { test: { name: "shared", include: sharing, isolate: false } },
    ],
    globalSetup: ["test/support/global-setup.ts"],
    ...(reports && { reporters: ["default", "json"], outputFile: `${reports}/vitest.json` }),
    // Tests mostly wait, so two cores can carry four. Many more would use up PostgreSQL's connections.
    maxWorkers: 4,
    // Only ends a test that hangs; no test asserts speed.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
