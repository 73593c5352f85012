import type { Duplex } from "node:stream";
import type pg from "pg";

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
