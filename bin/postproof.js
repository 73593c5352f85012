#!/usr/bin/env node
import { existsSync } from "node:fs";

const launcher = new URL("../dist/launch/launch.js", import.meta.url);
if (existsSync(launcher)) await import(launcher.href);
else {
  console.error(
    "This copy of Postproof is not built. In a clone, run `npm run build`. From a git URL, npm builds it only " +
      "where it may run scripts: otherwise install the tarball that `npm pack` makes in a clone.",
  );
  process.exitCode = 1;
}
