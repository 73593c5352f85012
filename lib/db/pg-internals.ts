import type { Duplex } from "node:stream";
import pg from "pg";

// The only parts of pg that its documentation leaves out, and the reason why its version is pinned.

/**
 * The socket that the client writes to. pg's `stream` option would give only the one beneath TLS,
 * and corking that one holds nothing back.
 */
export const socketOf = (client: pg.ClientBase): Duplex => (client as pg.Client).connection.stream;

/** What the other end called this connection at sign-in. A pooler makes up its own. */
export const backendKeyOf = (client: pg.ClientBase): { processId: number; secretKey: number } => ({
  processId: Reflect.get(client, "processID"),
  secretKey: Reflect.get(client, "secretKey"),
});

// pg's own default is false, which is also what it makes of PGSSLMODE=disable. To pg, both values mean no TLS.
pg.defaults.ssl = undefined;

/** Neither the client's settings nor PGSSLMODE say whether to use TLS. */
export const isTlsUnsaid = (client: pg.Client) =>
  Reflect.get(client, "connectionParameters").ssl === undefined;

/**
 * Has a client that is about to connect ask for TLS, and go on without it where the server has none. pg by itself
 * either never asks, or hangs up on a no. Unlike psql, it does not connect again without TLS where the handshake fails
 * or pg_hba.conf refuses TLS.
 */
export function preferTls(client: pg.Client, onRefusal: () => void) {
  const { connection } = client;
  const socket = connection.stream;
  if (!client.ssl)
    for (const part of [client, connection]) Reflect.set(part, "ssl", { rejectUnauthorized: false });
  connection.prependOnceListener("connect", () => {
    const [readAnswer] = socket.listeners("data");
    socket.removeAllListeners("data").once("data", (answer) => {
      if (String(answer) !== "N") return readAnswer?.(answer);
      onRefusal();
      Reflect.get(connection, "attachListeners").call(connection, socket);
      connection.emit("sslconnect");
    });
  });
}
