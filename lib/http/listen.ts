import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { OperatorError } from "../base/operator-error.ts";
import type { Stoppable } from "../base/repeat.ts";

export type Listening = Stoppable & { port: number };

// Longer than a call's deadline, and shorter than the time that an orchestrator allows after SIGTERM.
const DRAIN_MS = 8000;
// Each may hold 16 KB of headers. Past this, a new connection is closed at once.
const MAX_CONNECTIONS = 10_000;

/** An HTTP server that drops slow requesters, and on `stop` finishes the calls in hand. */
export async function listen(host: string, port: number, listener: RequestListener): Promise<Listening> {
  const server = createServer(
    {
      headersTimeout: 5000,
      requestTimeout: 15_000,
      connectionsCheckingInterval: 1000,
      // Above the 60 s of common load balancers, so that they close an idle connection first.
      keepAliveTimeout: 65_000,
    },
    (request, response) => {
      if (!server.listening) response.setHeader("connection", "close");
      listener(request, response);
    },
  );
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen({ host, port, backlog: 4096 }), "listening").catch((error) => {
    const cause = error.code === "EADDRINUSE" ? "the port is in use" : error.code;
    throw new OperatorError(`Cannot listen on ${host}:${port}: ${cause}.`);
  });
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      const closed = once(server.close(), "close");
      const sweeping = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await closed;
      clearInterval(sweeping);
      clearTimeout(deadline);
    },
  };
}
