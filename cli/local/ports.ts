import { randomInt } from "node:crypto";
import getPort from "get-port";

export const LOOPBACK = "127.0.0.1";

// Below the range that systems give to outgoing connections, one of which could take the port before its use.
const spare = () => Array.from({ length: 20 }, () => randomInt(12_000, 32_000));

/** A free loopback port: `usual` where that is given and free. */
export const freePort = (usual?: number) =>
  getPort({ host: LOOPBACK, port: usual ? [usual, ...spare()] : spare() });
