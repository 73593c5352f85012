// npm runs this for `npm pack` and for an install from a git URL, which both need the build. It also runs it
// for a plain install in a clone, which does not.
import { spawnSync } from "node:child_process";

const { INIT_CWD, npm_command } = process.env;
const ownInstall = INIT_CWD === process.cwd() && npm_command !== "pack" && npm_command !== "publish";
if (!ownInstall) {
  process.exitCode =
    spawnSync("npm run --silent build", { shell: true, stdio: ["ignore", 2, 2] }).status ?? 1;
}
