import { reencryptSecondFactors } from "../lib/admin/staff/auth-secrets.ts";
import { type Listening, listen } from "../lib/http/listen.ts";
import type { Runtime } from "../lib/runtime.ts";
import { createFront } from "./front.ts";
import { startNext } from "./next.ts";

/** What answers web's calls, for a caller that has a port already. */
export async function createWeb(runtime: Runtime) {
  await reencryptSecondFactors(runtime);
  return createFront(runtime, await startNext());
}

export async function startWeb(runtime: Runtime): Promise<Listening> {
  const { HOST, PORT } = runtime.settings;
  const server = await listen(HOST, PORT, await createWeb(runtime));
  runtime.log.info({ host: HOST, port: server.port }, "web started");
  return server;
}
