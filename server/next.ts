import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type Next from "next";
import { packagePath } from "../lib/base/package-path.ts";
import type { Handler } from "./intake.ts";

/** The build holds its own copy of Next.js, which its pages load too. */
const requireIn = (directory: string) => createRequire(`${directory}/.next/`);

/**
 * Gives Next the configuration that it was built with. This is our one use of its private parts, for which it is
 * pinned. A custom server ignores the public `conf` option and runs the nearest next.config in any folder above:
 * in an installed package, the host app's.
 */
async function loadBuiltConfig(directory: string) {
  const { config } = JSON.parse(await readFile(`${directory}/.next/required-server-files.json`, "utf8"));
  process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  // Left to the server, the first load prints a line that is no JSON into the log, even with `quiet`.
  const load = requireIn(directory);
  const { PHASE_PRODUCTION_SERVER } = load("next/dist/shared/lib/constants.js");
  await load("next/dist/server/config.js").default(PHASE_PRODUCTION_SERVER, directory);
}

/** Next's router, over the production build in `directory`. */
export async function startNext(directory = packagePath(".")): Promise<Handler> {
  await loadBuiltConfig(directory);
  const next: typeof Next = requireIn(directory)("next");
  const app = next({ dev: false, dir: directory });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => handle(request, response);
}
