import { reencryptSecondFactors } from "../lib/admin/staff/auth-secrets.ts";
import { type Listening, listen } from "../lib/http/listen.ts";
import type { Runtime } from "../lib/runtime.ts";
import { createFront } from "./front.ts";
import { startNext } from "./next.ts";

export async function startWeb(runtime: Runtime): Promise<Listening> {
  const { HOST, PORT } = runtime.settings;
  await reencryptSecondFactors(runtime);
  const server = await listen(HOST, PORT, createFront(runtime, await startNext()));
  runtime.log.info({ host: HOST, port: server.port }, "web started");
  return server;
}
