import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK } from "../../cli/local/ports.ts";
import { memoryDuring, type Trial, timedRequest } from "./figure.ts";

const SENDERS = { slow: 2500, large: 200, oversized: 200 };
const ALMOST_5_MB = Buffer.alloc(5_000_000, " ");
const MAX_MEGABYTES = 600;

/** Sends a head and `body`, then nothing more. It gives the time until the server closes the connection. */
function send(port: number, path: string, framing: string, ...body: (string | Buffer)[]) {
  const began = performance.now();
  const socket = connect(port, LOOPBACK).on("error", () => {});
  for (const part of [`POST /api/v1${path} HTTP/1.1\r\nhost: chaos\r\n${framing}\r\n\r\n`, ...body])
    socket.write(part);
  socket.setTimeout(60_000, () => socket.destroy()).resume();
  return new Promise<number>((resolve) => socket.once("close", () => resolve(performance.now() - began)));
}

export const bodies: Trial = async (rig, load) => {
  const port = rig.webs[0]?.port ?? 0;
  const longest = async (count: number, sendOne: () => Promise<number>) =>
    Math.max(...(await Promise.all(Array.from({ length: count }, sendOne))));
  const oversized = await longest(SENDERS.oversized, () =>
    send(port, "/verifications", "transfer-encoding: chunked", "fffffff\r\n", ALMOST_5_MB),
  );
  const attack = Promise.all([
    longest(SENDERS.slow, () => send(port, "/verifications", "content-length: 60000", "{")),
    longest(SENDERS.large, () => send(port, "/verifications/batch", "content-length: 5000001", ALMOST_5_MB)),
  ]);
  const memory = memoryDuring(rig, attack);
  let refused = 0;
  for (let honest = 0; honest < 100; honest++) {
    if ((await timedRequest(load)).status !== 202) refused++;
    await sleep(100);
  }
  return [
    {
      what: `Bodies: ${SENDERS.oversized} oversized ones at once, the last refused after ms`,
      value: oversized,
      most: 5000,
    },
    {
      what: `…${SENDERS.slow} slow ones and ${SENDERS.large} unfinished ones of 5 MB, the last after ms`,
      value: Math.max(...(await attack)),
      most: 25_000,
    },
    { what: "…peak memory meanwhile, MB", value: Math.max(...(await memory)), most: MAX_MEGABYTES },
    { what: "…of 100 honest requests meanwhile, not accepted", value: refused, most: 0 },
  ];
};
