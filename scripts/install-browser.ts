import { execFileSync } from "node:child_process";
import which from "which";
import { isRoot } from "../cli/local/programs.ts";
import { browserOnPath } from "./browser.ts";

if (!browserOnPath()) {
  const debian = isRoot && which.sync("apt-get", { nothrow: true }) && !which.sync("snap", { nothrow: true });
  if (debian) execFileSync(".ci/install-debian", ["chromium-headless-shell"], { stdio: "inherit" });
  else execFileSync("playwright", ["install", "chromium"], { stdio: "inherit" });
}
