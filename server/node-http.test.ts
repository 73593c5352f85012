import { getRequestListener } from "@hono/node-server";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../lib/http/listen.ts";
import manifest from "../package.json" with { type: "json" };
import { chunkOf, headOf, openSocket } from "../test/support/raw-http.ts";
import { onTurn, overwriteHeader, watchBody } from "./node-http.ts";

async function connectTo(listener) {
  const server = await listen("127.0.0.1", 0, listener);
  onTestFinished(() => server.stop());
  return openSocket(`http://127.0.0.1:${server.port}`);
}

test.each(["@hono/node-server", "next"])("%s, whose insides we lean on, is pinned", (name) => {
  expect({ ...manifest.devDependencies, ...manifest.dependencies }[name]).toMatch(/^\d+\.\d+\.\d+$/);
});

test("an overwritten header has one value for node:http and Hono, however the caller spelled it", async () => {
  const seen = Promise.withResolvers();
  const hono = getRequestListener(
    ({ headers }, { incoming }) => {
      seen.resolve([headers.get("x-who"), new Map(headers).get("x-who"), incoming.headers["x-who"]]);
      return new Response();
    },
    { overrideGlobalObjects: false },
  );
  const connection = await connectTo((request, response) => {
    overwriteHeader(request, "x-who", "ours");
    hono(request, response);
  });
  await connection.send(headOf("GET", "/", { "X-Who": "forged", "x-WHO": "again" }));
  expect(await seen.promise).toEqual(["ours", "ours", "ours"]);
});

test("a body is watched while nobody reads it, and can then be read whole", async () => {
  const pieces = [];
  const taken = Promise.withResolvers();
  const connection = await connectTo((request) => {
    watchBody(request, (piece) => pieces.push(piece && String(piece)));
    taken.resolve(request);
  });
  await connection.send(`${headOf("POST", "/", { "transfer-encoding": "chunked" })}${chunkOf("one")}`);
  await expect.poll(() => pieces).toEqual(["one"]);
  await connection.send(`${chunkOf("two")}${chunkOf("")}`);
  await expect.poll(() => pieces).toEqual(["one", "two", null]);
  expect((await (await taken.promise).toArray()).join("")).toBe("onetwo");
});

test("a pipelined response has its turn once the one before it has ended", async () => {
  const responses = [];
  const connection = await connectTo((_request, response) => responses.push(response));
  await connection.send(headOf("GET", "/").repeat(2));
  await expect.poll(() => responses.map(({ socket }) => socket !== null)).toEqual([true, false]);
  onTurn(responses[1], () => responses[1].writeHead(204).end());
  responses[0].end();
  await expect.poll(connection.statuses).toEqual([200, 204]);
});
