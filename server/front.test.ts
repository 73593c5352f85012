import { expect, onTestFinished, test } from "vitest";
import { createKey, listKeys, revokeKey } from "../lib/api-keys/keys.ts";
import { listen } from "../lib/http/listen.ts";
import { headOf, openSocket } from "../test/support/raw-http.ts";
import { systemForTest } from "../test/support/system.ts";
import { MAX_CALLS_AT_WORK } from "./calls-at-work.ts";
import { createFront } from "./front.ts";
import { MAX_UPLOADS } from "./intake.ts";

const ORIGIN = "https://app.acme.example";
const FLOOD = { "x-forwarded-for": "2001:db8::1", origin: ORIGIN };
const STATUS = "/api/v1/verifications/req_0";

/** The real front, before a stand-in for Next that holds the calls of `/held`. */
async function startFront() {
  const settings = { POSTPROOF_REDIRECT_ORIGINS: ORIGIN, POSTPROOF_TRUSTED_PROXIES: "1" };
  const { runtime, hold } = await systemForTest(settings, { worker: false });
  const revoked = await createKey(runtime.db, "revoked");
  await revokeKey(runtime.db, (await listKeys(runtime.db)).find(({ name }) => name === "revoked").id);
  const gate = Promise.withResolvers();
  const next = async (request, response) => {
    if (request.url !== "/healthz") await gate.promise;
    response.end();
  };
  const { port } = hold(await listen("127.0.0.1", 0, createFront(runtime, next)));
  onTestFinished(() => gate.resolve());
  const url = `http://127.0.0.1:${port}`;
  const call = (method, path, headers) => fetch(url + path, { method, headers: { ...FLOOD, ...headers } });
  const openMany = (count, head) =>
    Promise.all(
      Array.from({ length: count }, async () => {
        const connection = await openSocket(url);
        await connection.send(head);
        return connection;
      }),
    );
  async function flood() {
    const connections = await openMany(MAX_CALLS_AT_WORK + 1, headOf("GET", "/held", FLOOD));
    await expect.poll(() => connections.flatMap((connection) => connection.statuses())).toContain(503);
  }
  return { runtime, revoked, call, openMany, flood };
}

test("a flood's network is shed under any key but a live one, and other networks are served", async () => {
  const { runtime, revoked, call, flood } = await startFront();
  await flood();
  const statusWith = async (headers) => (await call("GET", STATUS, headers)).status;
  expect(await statusWith({ authorization: `Bearer pp_${"0".repeat(48)}` })).toBe(503);
  expect(await statusWith({ authorization: `Bearer ${revoked}` })).toBe(503);
  expect(await statusWith({ "x-forwarded-for": "2001:db8::2" })).toBe(503);
  expect(await statusWith({ "x-postproof-caller": "192.0.2.1" })).toBe(503);
  expect(await statusWith({ "x-forwarded-for": "2001:db8:0:1::1" })).toBe(404);
  const authorization = `Bearer ${await createKey(runtime.db, "made during the flood")}`;
  await expect.poll(() => statusWith({ authorization })).toBe(404);
  expect((await call("GET", "/healthz")).status).toBe(200);
});

test("a shed call has the CORS headers of its path, and its preflight is answered", async () => {
  const { call, flood } = await startFront();
  await flood();
  for (const [method, path, status, allowed, origin = ORIGIN] of [
    ["POST", "/api/v1/verifications", 503, ORIGIN],
    ["POST", "/api/v1/verifications/confirm", 503, ORIGIN],
    ["GET", `${STATUS}?poll=1`, 503, ORIGIN],
    ["GET", "/api/v1/unknown", 503, ORIGIN],
    ["GET", "/openapi.json", 503, "*"],
    ["GET", STATUS, 503, null, "https://elsewhere.example"],
    ["POST", "/api/v1/verifications/batch", 503, null],
    ["GET", "/admin/api/search", 503, null],
    ["OPTIONS", "/api/v1/verifications", 204, ORIGIN],
    ["OPTIONS", `${STATUS}/resend`, 204, ORIGIN],
    ["OPTIONS", `${STATUS}/cancel`, 503, null],
  ]) {
    const response = await call(method, path, { origin });
    const seen = [response.status, response.headers.get("access-control-allow-origin")];
    expect(seen, `${method} ${path}`).toEqual([status, allowed]);
  }
  const { headers } = await call("GET", STATUS);
  expect(headers.get("access-control-expose-headers")).toContain("Retry-After");
  expect(headers.get("retry-after")).toBe("1");
});

test("an upload that gives way gets the same problem, with CORS headers", async () => {
  const { openMany } = await startFront();
  const head = headOf("POST", "/api/v1/verifications", { ...FLOOD, "content-length": 100 });
  const connections = await openMany(MAX_UPLOADS + 1, head);
  const answer = await Promise.race(connections.map(({ closed }) => closed));
  expect(answer).toMatch(/^HTTP\/1\.1 503 .*retry-after: 1\r\n.*"code":"unavailable"/s);
  expect(answer).toContain(`access-control-allow-origin: ${ORIGIN}\r\n`);
});
