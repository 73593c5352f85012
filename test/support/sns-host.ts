import https from "node:https";
import { connect } from "node:net";
import { afterAll } from "vitest";
import { listen } from "../../lib/http/listen.ts";

/** Stands in for Amazon: until the file ends, every call of `node:https` reaches this server on loopback. */
export async function standInForSns(certificate) {
  const host = { visits: [], status: 200 };
  const server = await listen("127.0.0.1", 0, (request, response) => {
    host.visits.push(`https://${request.headers.host}${request.url}`);
    response.writeHead(host.status).end(certificate);
  });
  const original = https.globalAgent;
  https.globalAgent = Object.assign(new https.Agent(), {
    createConnection: () => connect(server.port, "127.0.0.1"),
  });
  afterAll(() => {
    https.globalAgent = original;
    return server.stop();
  });
  return host;
}
