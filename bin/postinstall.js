// Gives an installed package the Node.js that it needs, so that no production process has to fetch one.
// A failure does not fail the install: the client works without it, and the command then says what to do.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const isClone = existsSync("cli/launch.ts");
if (!isClone) spawnSync(process.execPath, ["bin/postproof.js", "install-node"], { stdio: "inherit" });
