import type { RequestListener } from "node:http";
import { listen } from "../../lib/http/listen.ts";
import { LOOPBACK, listenOnUsual } from "./ports.ts";

/**
 * Listens before web exists, since the port goes into the settings, and another process could take it while the
 * database starts. Calls wait until `serve` is given their listener.
 */
export async function holdWebPort(wanted: number, { mayDiffer }: { mayDiffer: boolean }) {
  const web = Promise.withResolvers<RequestListener>();
  const passOn: RequestListener = async (request, response) => {
    const listener = await web.promise;
    if (!request.socket.destroyed) listener(request, response);
  };
  const { port, stop } = await (mayDiffer ? listenOnUsual(wanted, passOn) : listen(LOOPBACK, wanted, passOn));
  let stopping: Promise<void> | undefined;
  return { port, serve: web.resolve, stop: () => (stopping ??= stop()) };
}
