import { once } from "node:events";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

export const headOf = (method, target, headers = {}) =>
  [
    `${method} ${target} HTTP/1.1`,
    ...Object.entries({ host: "test", ...headers }).map((pair) => pair.join(": ")),
    "",
    "",
  ].join("\r\n");

export const chunkOf = (bytes) =>
  Buffer.concat([
    Buffer.from(`${Buffer.byteLength(bytes).toString(16)}\r\n`),
    Buffer.from(bytes),
    Buffer.from("\r\n"),
  ]);

/** A connection for what `fetch` refuses to send. It ends with the test. */
export async function openSocket(url, whenOver = onTestFinished) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  whenOver(() => void socket.destroy());
  let received = "";
  socket.setEncoding("latin1").on("error", () => {});
  socket.on("data", (text) => (received += text));
  const closed = new Promise((resolve) => socket.once("close", () => resolve(received)));
  await once(socket, "connect");
  return {
    socket,
    closed,
    send: (bytes) => new Promise((resolve) => socket.write(bytes, resolve)),
    statuses: () => [...received.matchAll(/HTTP\/1\.1 (\d{3})/g)].map((match) => Number(match[1])),
  };
}
