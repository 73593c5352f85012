import { connect, type Socket } from "node:net";
import type pg from "pg";
import { backendKeyOf, socketOf } from "./pg-internals.ts";

const CANCEL_REQUEST_CODE = 80_877_102;
const TIMEOUT_MS = 3000;

/**
 * Asks the server to end whatever this client's backend is doing, by the protocol's CancelRequest. That needs no
 * sign-in and no free backend, and a pooler passes it on. Nothing tells whether it worked.
 */
export function cancelStatement(client: pg.Client): void {
  const { processId, secretKey } = backendKeyOf(client);
  const fields = [16, CANCEL_REQUEST_CODE, processId, secretKey];
  const request = Buffer.alloc(4 * fields.length);
  for (const [index, field] of fields.entries()) request.writeInt32BE(field, 4 * index);

  // By now the host's name may lead to another server.
  const { remoteAddress } = socketOf(client) as Socket;
  const socket = client.host.startsWith("/")
    ? connect(`${client.host}/.s.PGSQL.${client.port}`)
    : connect(client.port, remoteAddress ?? client.host);
  // It is for the server to close: PgBouncer drops a request whose sender has left.
  socket.on("error", () => {}).setTimeout(TIMEOUT_MS, () => socket.destroy());
  socket.resume().write(request);
}
