import { finished } from "node:stream/promises";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../lib/http/listen.ts";
import { chunkOf, headOf, openSocket } from "../test/support/raw-http.ts";
import { MAX_CALLS_AT_WORK } from "./calls-at-work.ts";
import { createIntake, MAX_HELD_BYTES, MAX_PIPELINED, MAX_UPLOADS } from "./intake.ts";

/** Its handler reads the body, and on `/held` answers only after `letGo`. */
async function startServer() {
  const gate = Promise.withResolvers();
  const seen = { taken: 0, closed: 0, bytes: 0, mostBytes: 0 };
  const serve = async (request, response) => {
    seen.taken++;
    response.once("close", () => seen.closed++);
    let bytes = 0;
    request.on("data", ({ length }) => {
      bytes += length;
      seen.bytes += length;
      seen.mostBytes = Math.max(seen.mostBytes, seen.bytes);
    });
    await finished(request).catch(() => {});
    seen.bytes -= bytes;
    if (request.url === "/held") await gate.promise;
    response.end();
  };
  const intake = createIntake({
    serve,
    requesterOf: ({ headers }) => ({ id: headers.key ?? "a network", hasKey: "key" in headers }),
    isNeverShed: ({ url }) => url === "/healthz",
    refuse: () => ({ headers: { "retry-after": "1" }, body: '{"code":"unavailable"}' }),
  });
  const server = await listen("127.0.0.1", 0, intake);
  onTestFinished(() => server.stop());
  onTestFinished(() => gate.resolve());
  const url = `http://127.0.0.1:${server.port}`;
  const statusOf = async (path, init = {}) => (await fetch(url + path, init)).status;

  async function openMany(count, bytes) {
    const connections = await Promise.all(Array.from({ length: count }, () => openSocket(url)));
    await Promise.all(connections.map((connection) => connection.send(bytes)));
    return connections;
  }
  return { url, seen, statusOf, openMany, letGo: gate.resolve };
}

const ONE_PIECE = 64 * 1024;

const turnedAway = (connections) => connections.filter(({ socket }) => socket.closed);

test("slow requesters give way, oldest first, and take nobody's place", async () => {
  const { url, seen, statusOf, openMany } = await startServer();
  const head = headOf("POST", "/", { "content-length": 100 });
  const oldest = await openSocket(url);
  await oldest.send(head);
  await expect.poll(() => seen.taken).toBe(1);
  await openMany(MAX_UPLOADS, head);
  expect(await oldest.closed).toMatch(/^HTTP\/1\.1 503 .*retry-after: 1\r\n.*"code":"unavailable"/s);
  expect(await statusOf("/", { method: "POST", body: "{}" })).toBe(200);
});

test.each([
  ["with a length", (body) => [headOf("POST", "/", { "content-length": body.length + 1 }), body]],
  ["without one", (body) => [headOf("POST", "/", { "transfer-encoding": "chunked" }), chunkOf(body)]],
])("many large bodies %s stay under one cap, and a small call still passes", async (_, partsOf) => {
  const { seen, statusOf, openMany } = await startServer();
  const body = Buffer.alloc(5_000_000, " ");
  const connections = await openMany(30, Buffer.concat(partsOf(body).map((part) => Buffer.from(part))));
  const fitting = Math.floor(MAX_HELD_BYTES / body.length);
  await expect.poll(() => turnedAway(connections).length).toBeGreaterThanOrEqual(30 - fitting);
  expect(connections.flatMap((connection) => connection.statuses())).not.toContain(408);
  expect(seen.mostBytes).toBeLessThanOrEqual(MAX_HELD_BYTES + ONE_PIECE);
  expect(await statusOf("/", { method: "POST", body: "{}" })).toBe(200);
});

test.each([
  ["slow", MAX_UPLOADS, 0],
  ["large", 20, 4_000_000],
])(
  "of %s uploads, those without a key give way to an older and larger one with a key",
  async (_, count, size) => {
    const { seen, openMany } = await startServer();
    const upload = (bytes, more) =>
      headOf("POST", "/", { "content-length": bytes + 1, ...more }) + " ".repeat(bytes);
    const [withKey] = await openMany(1, upload(5_000_000, { key: "one" }));
    await expect.poll(() => seen.taken).toBe(1);
    const others = await openMany(count, upload(size));
    await expect.poll(() => turnedAway(others).length).toBeGreaterThan(0);
    await withKey.send(" ");
    await expect.poll(withKey.statuses).toEqual([200]);
  },
);

test("a key's own flood of uploads does not turn a person's away", async () => {
  const { seen, openMany } = await startServer();
  const [person] = await openMany(1, headOf("POST", "/", { "content-length": 1 }));
  await expect.poll(() => seen.taken).toBe(1);
  const flood = await openMany(MAX_UPLOADS, headOf("POST", "/", { "content-length": 1, key: "one" }));
  await expect.poll(() => turnedAway(flood).length).toBe(1);
  await person.send(" ");
  await expect.poll(person.statuses).toEqual([200]);
});

test("the cap counts only bodies that are in hand", async () => {
  const { statusOf } = await startServer();
  const body = Buffer.alloc(5_000_000);
  for (let sent = 0; sent < 2 * MAX_HELD_BYTES; sent += body.length) {
    expect(await statusOf("/", { method: "POST", body })).toBe(200);
  }
});

test("pipelined calls are answered in turn, and those that are abandoned leave no place taken", async () => {
  const { url, seen, statusOf, openMany, letGo } = await startServer();
  const patient = await openSocket(url);
  await patient.send(headOf("GET", "/").repeat(MAX_PIPELINED));
  await expect.poll(patient.statuses).toEqual(new Array(MAX_PIPELINED).fill(200));

  const count = Math.ceil((2 * MAX_CALLS_AT_WORK) / MAX_PIPELINED);
  const connections = await openMany(count, headOf("GET", "/held").repeat(MAX_PIPELINED));
  await expect.poll(() => seen.taken).toBe(MAX_PIPELINED + count);
  for (const { socket } of connections) socket.destroy();
  await expect.poll(() => seen.closed).toBe(seen.taken);
  letGo();
  expect(await statusOf("/")).toBe(200);

  const greedy = await openSocket(url);
  await greedy.send(headOf("GET", "/").repeat(2 * MAX_PIPELINED));
  expect(await greedy.closed).toBe("");
});

test("a full server sheds all but its health check, and takes calls again once it has room", async () => {
  const { seen, statusOf, openMany, letGo } = await startServer();
  const connections = await openMany(MAX_CALLS_AT_WORK, headOf("GET", "/held"));
  const shed = () => connections.filter((connection) => connection.statuses().length > 0).length;
  await expect.poll(() => seen.taken + shed()).toBe(MAX_CALLS_AT_WORK);
  expect(await statusOf("/")).toBe(503);
  expect(await statusOf("/healthz")).toBe(200);
  letGo();
  await expect.poll(() => statusOf("/")).toBe(200);
});
