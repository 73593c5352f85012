import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { Webhook } from "standardwebhooks";
import { version } from "uuid";
import { expect, onTestFinished, test } from "vitest";
import { timeInId } from "../../../lib/base/ids.ts";
import { createClient, PostproofConnectionError, verifyWebhook, WebhookError } from "./index.ts";

const accepted = (response) => response.writeHead(202).end('{"status":"accepted"}');
const hangUp = (response) => response.destroy();
const silence = () => {};
const problem = (status, code, retryAfter) => (response) =>
  response
    .writeHead(status, { "retry-after": retryAfter, "x-correlation-id": "ref" })
    .end(JSON.stringify({ status, code, title: "No" }));

/** A server that plays one answer for each call. */
async function scripted(answers, options = {}) {
  const calls = [];
  const server = createServer(async (request, response) => {
    calls.push({
      url: request.url,
      headers: request.headers,
      body: await text(request),
      at: performance.now(),
    });
    answers.shift()(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { calls, client: createClient({ url: ` http://127.0.0.1:${server.address().port}/`, ...options }) };
}

const jo = { email: "jo@example.test" };

test("every try of a request carries one idempotency key and one correlation ID", async () => {
  const { client, calls } = await scripted([hangUp, problem(503, "unavailable", "0"), accepted]);
  expect(await client.request(jo)).toEqual({ status: "accepted" });
  expect(calls.map(({ url }) => url)).toEqual(Array(3).fill("/api/v1/verifications"));
  for (const name of ["idempotency-key", "x-correlation-id"]) {
    expect([...new Set(calls.map(({ headers }) => headers[name]))]).toEqual([expect.stringMatching(/.{16}/)]);
  }
});

test("the default correlation ID is a version 7 UUID of the call's time", async () => {
  const { client, calls } = await scripted([accepted]);
  const before = Date.now();
  await client.request(jo);
  const id = calls[0].headers["x-correlation-id"];
  expect(version(id)).toBe(7);
  expect(timeInId(id)).toSatisfy((time) => before <= time && time <= Date.now());
});

test("a repeated batch keeps each item's key", async () => {
  const { client, calls } = await scripted([hangUp, accepted]);
  await client.batch([jo, { ...jo, idempotency_key: "mine" }]);
  expect(calls[1].body).toBe(calls[0].body);
  expect(JSON.parse(calls[0].body).items.map((item) => item.idempotency_key)).toEqual([
    expect.any(String),
    "mine",
  ]);
});

test("a short Retry-After is waited for, and a long one thrown", async () => {
  const { client, calls } = await scripted([
    problem(429, "rate_limited", "1"),
    problem(429, "rate_limited", "600"),
  ]);
  await expect(client.request(jo)).rejects.toMatchObject({
    code: "rate_limited",
    retryAfterSeconds: 600,
    correlationId: "ref",
  });
  expect(calls[1].at - calls[0].at).toBeGreaterThan(990);
});

test("retries are bounded, and a silent server times out", async () => {
  const { client } = await scripted([hangUp, silence, accepted], { retries: 1, timeoutMs: 500 });
  await expect(client.request(jo)).rejects.toThrow(/did not answer within 500 ms/);
});

test("a confirmation that may have worked is not repeated", async () => {
  const { client, calls } = await scripted([hangUp, accepted]);
  await expect(client.confirm({ token: "t" })).rejects.toThrow(PostproofConnectionError);
  expect(calls).toHaveLength(1);
});

test("the caller's signal ends the wait between tries", async () => {
  const caller = new AbortController();
  const { client, calls } = await scripted([problem(503, "unavailable", "3000")], { maxWaitSeconds: 3600 });
  const asking = client.status("req_1", { signal: caller.signal });
  await expect.poll(() => calls).toHaveLength(1);
  caller.abort(new Error("gone"));
  await expect(asking).rejects.toThrow("gone");
});

test("a proxy's page is not taken for an answer", async () => {
  const { client } = await scripted([(response) => response.end("<h1>Sign in</h1>")]);
  await expect(client.status("req_1")).rejects.toThrow(/answered 200, and not as Postproof does/);
});

test("an ID stays one path segment", async () => {
  const { client, calls } = await scripted([accepted]);
  await client.user("a/b?c#d");
  expect(calls[0].url).toBe("/api/v1/users/a%2Fb%3Fc%23d");
  for (const id of ["", "..", undefined]) await expect(client.eraseUser(id)).rejects.toThrow(TypeError);
});

test("allAttempts follows the cursor", async () => {
  const page = (id, next_cursor) => (response) =>
    response.end(JSON.stringify({ attempts: [id], next_cursor }));
  const { client, calls } = await scripted([page(1, "more"), page(2, null)]);
  expect(await Array.fromAsync(client.allAttempts({ correlation_id: "c" }))).toEqual([1, 2]);
  expect(calls[1].url).toBe("/api/v1/attempts?correlation_id=c&cursor=more");
});

test("a webhook passes only when it is untouched and fresh", () => {
  const secret = `whsec_${btoa("0123456789abcdef0123456789abcdef")}`;
  const body = '{"type":"verification.verified"}';
  const signedAt = (time) => ({
    "Webhook-Id": "msg_1",
    "Webhook-Timestamp": String(Math.floor(time / 1000)),
    "Webhook-Signature": new Webhook(secret).sign("msg_1", new Date(time), body),
  });
  const headers = signedAt(Date.now());
  expect(verifyWebhook(body, headers, secret).type).toBe("verification.verified");
  expect(verifyWebhook(body, new Headers(headers), secret).type).toBe("verification.verified");
  expect(verifyWebhook(body, headers, `whsec_${btoa("newer")}, ${secret}\n`).type).toBe(
    "verification.verified",
  );
  expect(() => verifyWebhook(`${body} `, headers, secret)).toThrow(WebhookError);
  expect(() => verifyWebhook(body, signedAt(Date.now() - 3_600_000), secret)).toThrow(WebhookError);
  expect(() => verifyWebhook(body, headers, undefined)).toThrow(/POSTPROOF_WEBHOOK_SECRET/);
});

test("the client bundles for a runtime without Node.js, and holds nothing of the server", async () => {
  const options = { bundle: true, write: false, metafile: true, platform: "browser" };
  const { metafile } = await build({ ...options, entryPoints: ["packages/client/src/index.ts"] });
  const allowed = /^packages\/client\/|node_modules\/(standardwebhooks|@stablelib|fast-sha256)/;
  expect(Object.keys(metafile.inputs).filter((file) => !allowed.test(file))).toEqual([]);
});
