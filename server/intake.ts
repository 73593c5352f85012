import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { within } from "../lib/base/unavailable.ts";
import { ANSWER_DEADLINE_MS } from "../lib/http/call.ts";
import { onTurn, watchBody } from "./node-http.ts";
import type { OverloadedAnswer } from "./overloaded.ts";
import type { Requester } from "./requester.ts";
import { createWorkload, type Work } from "./workload.ts";

/** Calls whose body is still on its way. They are counted apart, so that slow requesters take nobody's place. */
export const MAX_UPLOADS = 1000;
/** All bodies in hand, together: a dozen of the largest. */
export const MAX_HELD_BYTES = 64 * 1024 * 1024;
/** Uploads without a key give way first, unless they hold less than this part of the limit that is passed. */
const PART_WITHOUT_KEY = 0.1;
/** Requests that wait behind another on one connection. No browser or proxy sends any. */
export const MAX_PIPELINED = 64;

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;
type Taken = {
  request: IncomingMessage;
  response: ServerResponse;
  requester: Requester;
  bytes: number;
  work?: Work;
};

type Options = {
  serve: Handler;
  requesterOf(request: IncomingMessage): Requester;
  isNeverShed(request: IncomingMessage): boolean;
  /** Gives the 503 of a call for which there is no room. */
  refuse(request: IncomingMessage): OverloadedAnswer;
};

/** Its handler still holds the response, so this answer goes straight to the socket, as Node's own 408 does. */
function turnAway({ request, response }: Taken, answer: OverloadedAnswer) {
  const { socket } = request;
  const headers = Object.entries({ ...response.getHeaders(), ...answer.headers, connection: "close" });
  const head = headers.map(([name, value]) => `${name}: ${value}\r\n`).join("");
  if (!response.headersSent) socket.write(`HTTP/1.1 503 Service Unavailable\r\n${head}\r\n${answer.body}`);
  socket.destroy();
  // Or its handler would hold the body until the socket has closed, which is after all other sockets have been read.
  request.destroy();
}

/** The upload that gives way: the largest by `sizeOf`, and of equals the oldest. */
function firstToGiveWay(uploads: Taken[], limit: number, sizeOf: (call: Taken) => number): Taken {
  const withoutKey = uploads.filter(({ requester }) => !requester.hasKey);
  const withKey = uploads.filter(({ requester }) => requester.hasKey);
  const heldBy = (calls: Taken[]) => calls.reduce((sum, call) => sum + sizeOf(call), 0);
  const isKeysDoing = heldBy(withoutKey) < Math.min(PART_WITHOUT_KEY * limit, heldBy(withKey));
  return (isKeysDoing ? withKey : withoutKey).reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
}

/** Bounds what callers can make the process hold. */
export function createIntake({ serve, requesterOf, isNeverShed, refuse }: Options): Handler {
  const workload = createWorkload();
  const uploads = new Set<Taken>();
  const pipelined = new WeakMap<Socket, number>();
  let heldBytes = 0;

  function release(call: Taken) {
    uploads.delete(call);
    heldBytes -= call.bytes;
    call.bytes = 0;
    if (call.work) workload.end(call.work, call.response.statusCode !== 503);
  }

  function evict(limit: number, sizeOf: (call: Taken) => number) {
    const call = firstToGiveWay([...uploads], limit, sizeOf);
    release(call);
    turnAway(call, refuse(call.request));
  }

  function beginUpload(call: Taken) {
    watchBody(call.request, (chunk) => {
      if (chunk === null && uploads.delete(call)) call.work = workload.begin(call.requester);
      else if (chunk && uploads.has(call)) {
        call.bytes += chunk.length;
        heldBytes += chunk.length;
        // A small upload that gives way may free less than this piece took.
        while (heldBytes > MAX_HELD_BYTES && uploads.has(call)) evict(MAX_HELD_BYTES, ({ bytes }) => bytes);
      }
    });
    uploads.add(call);
    if (uploads.size > MAX_UPLOADS) evict(MAX_UPLOADS, () => 1);
  }

  function take(request: IncomingMessage, response: ServerResponse) {
    const requester = requesterOf(request);
    if (!workload.hasRoom(requester) && !isNeverShed(request)) {
      const { headers, body } = refuse(request);
      return void response.writeHead(503, headers).end(body);
    }
    const call: Taken = { request, response, requester, bytes: 0 };
    if (request.complete) call.work = workload.begin(call.requester);
    else beginUpload(call);
    response.once("close", async () => {
      // A caller who hangs up leaves work behind, and so does not yet make room for the next.
      if (!response.writableEnded && call.work)
        await within(ANSWER_DEADLINE_MS, Promise.resolve(served)).catch(() => {});
      release(call);
    });
    const served = serve(request, response);
  }

  return (request, response) => {
    if (response.socket) return take(request, response);
    // A pipelined response never closes if its connection ends before its turn, so until then it holds no place.
    const { socket } = request;
    const count = (change: number) =>
      pipelined.set(socket, (pipelined.get(socket) ?? 0) + change).get(socket) ?? 0;
    if (count(1) > MAX_PIPELINED) return socket.destroy();
    onTurn(response, () => {
      count(-1);
      if (!socket.destroyed) take(request, response);
    });
  };
}
