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

// All that a server may send before it has proven itself, once it has offered channel binding.
const BEFORE_PROOF = ["authenticationSASLContinue", "authenticationSASLFinal", "error", "notice"];

/**
 * Has a client with `enableChannelBinding` hang up on a server that does not prove itself by it. pg by itself takes
 * any sign-in that the server asks for, a password in clear text or none at all.
 */
export function requireChannelBinding(client: pg.Client) {
  const { connection } = client;
  connection.on("message", ({ name, mechanisms }: { name: string; mechanisms?: string[] }) => {
    // pg sets this to null only once the server's signature has matched.
    const isProven = Reflect.get(client, "saslSession") === null;
    if (isProven || mechanisms?.includes("SCRAM-SHA-256-PLUS") || BEFORE_PROOF.includes(name)) return;
    // pg's own handler for this message would run next.
    connection.removeAllListeners(name);
    connection.stream.destroy(new Error("The server did not sign us in with channel binding"));
  });
}
