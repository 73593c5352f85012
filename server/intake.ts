import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { within } from "../lib/base/unavailable.ts";
import { ANSWER_DEADLINE_MS } from "../lib/http/call.ts";
import { faultReply, headersOf } from "../lib/http/reply.ts";
import { onTurn, watchBody } from "./node-http.ts";
import { createWorkload, type Work } from "./workload.ts";

/** Calls whose body is still on its way. They are counted apart, so that slow senders take nobody's place. */
export const MAX_UPLOADS = 1000;
/** All bodies in hand, together: a dozen of the largest. */
export const MAX_HELD_BYTES = 64 * 1024 * 1024;
/** Requests that wait behind another on one connection. No browser or proxy sends any. */
export const MAX_PIPELINED = 64;

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;
type Taken = { socket: Socket; response: ServerResponse; bytes: number; work?: Work };

/** Its handler still holds the response, so this answer goes straight to the socket, as Node's own 408 does. */
function turnAway({ socket, response }: Taken) {
  const reply = faultReply("unavailable");
  const headers = Object.entries({ ...response.getHeaders(), ...headersOf(reply), connection: "close" });
  const head = headers.map(([name, value]) => `${name}: ${value}\r\n`).join("");
  if (!response.headersSent)
    socket.write(`HTTP/1.1 503 Service Unavailable\r\n${head}\r\n${JSON.stringify(reply.body)}`);
  socket.destroy();
}

/** Bounds what callers can make the process hold. A call for which there is no room goes to `shed`. */
export function createIntake(serve: Handler, shed: Handler, onTurnedAway: () => void): Handler {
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

  function evict(call: Taken) {
    release(call);
    turnAway(call);
    onTurnedAway();
  }

  function beginUpload(request: IncomingMessage, call: Taken) {
    watchBody(request, (chunk) => {
      if (chunk === null && uploads.delete(call)) call.work = workload.begin();
      else if (chunk && uploads.has(call)) {
        call.bytes += chunk.length;
        heldBytes += chunk.length;
        if (heldBytes > MAX_HELD_BYTES) evict(uploads.values().reduce((a, b) => (b.bytes > a.bytes ? b : a)));
      }
    });
    uploads.add(call);
    if (uploads.size > MAX_UPLOADS) evict(uploads.values().next().value as Taken);
  }

  function take(request: IncomingMessage, response: ServerResponse) {
    // An orchestrator restarts a process that fails this probe, which would make the overload worse.
    if (!workload.hasRoom() && request.url !== "/healthz") {
      onTurnedAway();
      return shed(request, response);
    }
    const call: Taken = { socket: request.socket, response, bytes: 0 };
    if (request.complete) call.work = workload.begin();
    else beginUpload(request, call);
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
