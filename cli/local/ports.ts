import { randomInt } from "node:crypto";
import type { RequestListener } from "node:http";
import getPort from "get-port";
import { listen } from "../../lib/http/listen.ts";

export const LOOPBACK = "127.0.0.1";

// Below the range that systems give to outgoing connections, one of which could take the port before its use.
const spare = () => Array.from({ length: 20 }, () => randomInt(12_000, 32_000));

/** A free loopback port: `usual` where that is given and free. */
export const freePort = (usual?: number) =>
  getPort({ host: LOOPBACK, port: usual ? [usual, ...spare()] : spare() });

/** Listens on `usual` where that is free, and else on a port that the system picks. */
export const listenOnUsual = (usual: number, listener: RequestListener) =>
  listen(LOOPBACK, usual, listener).catch(() => listen(LOOPBACK, 0, listener));
