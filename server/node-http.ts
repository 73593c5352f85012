// All that leans on how node:http and Hono's listener work inside, since they offer no interface for it.
// Hono's listener is pinned for this, and node-http.test.ts fails where either stops working so.
import type { IncomingMessage, ServerResponse } from "node:http";

/** Next reads the parsed headers, and Hono's listener the raw ones. */
export function overwriteHeader(request: IncomingMessage, name: string, value: string) {
  if (request.headers[name] !== undefined) {
    const raw = request.rawHeaders;
    request.rawHeaders = raw.filter((_, index) => raw[index - (index % 2)]?.toLowerCase() !== name);
  }
  request.headers[name] = value;
  request.rawHeaders.push(name, value);
}

/** Tells of each piece of the body as it arrives, and of its end with `null`, and leaves the body unread. */
export function watchBody(request: IncomingMessage, onPiece: (piece: Buffer | null) => void) {
  const push = request.push;
  // Not assigned as a literal, which V8 would put into the old generation, and the whole call with it.
  function watchedPush(piece: Buffer | null) {
    onPiece(piece);
    return push.call(request, piece);
  }
  request.push = watchedPush;
}

/** Calls back once a pipelined response, which has no socket yet, is the next to be written. */
export function onTurn(response: ServerResponse, callback: () => void) {
  response.once("socket", callback);
}
