import { spawnSync } from "node:child_process";
import which from "which";
import { isRoot } from "../cli/local/programs.ts";
import { browserOnPath } from "./browser.ts";

if (!browserOnPath()) {
  const debian = isRoot && which.sync("apt-get", { nothrow: true }) && !which.sync("snap", { nothrow: true });
  const { status } = debian
    ? spawnSync(".ci/install-debian", ["chromium-headless-shell"], { stdio: "inherit" })
    : spawnSync("playwright", ["install", "chromium"], { stdio: "inherit" });
  if (status !== 0) {
    console.error(
      "\nThe browser tests need Chromium or Chrome, and none could be installed. " +
        "Put one on PATH, then run `npm run test:e2e`.",
    );
    process.exitCode = 1;
  }
}
