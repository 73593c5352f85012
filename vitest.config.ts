import { defineConfig } from "vitest/config";

// CI sums the runners' results from this folder.
const reports = process.env.TEST_REPORTS;

export default defineConfig({
  test: {
    include: ["**/*.test.{ts,tsx}"],
    exclude: ["**/node_modules", "**/dist", ".next", "examples", "test/deployment"],
    globalSetup: ["test/support/global-setup.ts"],
    ...(reports && { reporters: ["default", "json"], outputFile: `${reports}/vitest.json` }),
    // Tests mostly wait, so two cores can carry three. Many more would use up PostgreSQL's connections.
    maxWorkers: 3,
    // Only ends a test that hangs; no test asserts speed.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
