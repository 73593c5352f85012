import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { SlowestFirst } from "./test/support/sequencer.ts";

// CI sums the runners' results from this folder.
const reports = process.env.TEST_REPORTS;

// The tests start the command some hundred times, and each would compile the same code again.
process.env.NODE_COMPILE_CACHE ??= join(import.meta.dirname, "node_modules/.cache/node");

const notOurs = ["**/node_modules", "**/dist", ".next", ".planted", "examples", "test/deployment"];
const TESTS = "**/*.test.{ts,tsx}";
const filesWith = (pattern: RegExp) =>
  globSync(TESTS, { exclude: notOurs }).filter((file) => pattern.test(readFileSync(file, "utf8")));

// Loading the product takes over a second, so a worker keeps it from file to file.
// These need a fresh process: they mock a module, or check every statement that has been declared.
const fresh = [...filesWith(/vi\.mock\(/), "lib/db/statement.test.ts"];
// Next.js patches its process and catches the uncaught errors, so the files that run it have workers of their own.
const web = [...filesWith(/addWeb|startWeb\b|pagesForFile|better-auth-app/), "test/better-auth/*.test.ts"];

export default defineConfig({
  test: {
    projects: [
      { test: { name: "fresh", include: fresh } },
      { test: { name: "next", include: web, exclude: fresh, isolate: false } },
      {
        test: { name: "plain", include: [TESTS], exclude: [...notOurs, ...fresh, ...web], isolate: false },
      },
    ],
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: ["test/support/undo-stubs.ts"],
    sequence: { sequencer: SlowestFirst },
    ...(reports && { reporters: ["default", "json"], outputFile: `${reports}/vitest.json` }),
    // Tests mostly wait, so two cores can carry six. They need more than a usual server's 100 connections.
    maxWorkers: process.env.DATABASE_URL ? 4 : 6,
    // Only ends a test that hangs; no test asserts speed.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
