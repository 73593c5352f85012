import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import next from "next";
import { PHASE_PRODUCTION_SERVER } from "next/constants.js";
import { packagePath } from "../lib/base/package-path.ts";
import type { Handler } from "./intake.ts";

/** Next's router, over the production build. */
export async function startNext(): Promise<Handler> {
  // With the built configuration at hand, Next does not load a compiler to read next.config.ts.
  const { config } = JSON.parse(await readFile(packagePath(".next/required-server-files.json"), "utf8"));
  process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  // Left to the server, the first load prints a line that is no JSON into the log.
  await createRequire(import.meta.url)("next/dist/server/config.js").default(
    PHASE_PRODUCTION_SERVER,
    packagePath("."),
  );
  const app = next({ dev: false, dir: packagePath(".") });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => handle(request, response);
}
