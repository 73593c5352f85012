import { randomUUID } from "node:crypto";
import { request as httpRequest } from "node:http";
import { expect, test } from "vitest";
import { CALLS } from "../lib/contract/calls.ts";
import { listen } from "../lib/http/listen.ts";
import { API_HANDLERS } from "../server/api-handlers.ts";
import { startNext } from "../server/next.ts";
import { systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const APP = "https://app.acme.example";
const system = await systemForFile({
  POSTPROOF_PUBLIC_REQUESTS: "true",
  POSTPROOF_REDIRECT_ORIGINS: APP,
  POSTPROOF_TRUSTED_PROXIES: "127.0.0.1",
});
const { api, url, apiKey } = await addWeb(system);
const request = (body, options = {}) => api("POST", "/verifications", body, options);
const from = (ip) => ({ key: null, headers: { "x-forwarded-for": ip } });
const outboxSize = async () => (await system.sql("select from postproof.email_outbox")).length;

test("a key adds the proof's details, and the story is found under the correlation ID", async () => {
  const [email, headers] = [uniqueEmail(), { "x-correlation-id": "ticket:7" }];
  const accepted = await request({ email, user_id: 7, metadata: { plan: "pro" }, method: null }, { headers });
  const { request_id } = accepted.body;
  expect(accepted).toMatchObject({ status: 202, body: { status: "accepted", next_check_after_seconds: 5 } });
  expect(accepted.headers.get("x-correlation-id")).toBe("ticket:7");
  const { token } = await system.mailTo(email);

  const details = {
    email,
    user_id: "7",
    purpose: "signup",
    metadata: { plan: "pro" },
    verified_at: expect.any(String),
  };
  expect((await api("POST", "/verifications/confirm", { token })).body).toEqual({
    status: "verified",
    request_id,
    ...details,
  });
  expect((await api("GET", `/verifications/${request_id}`)).body).toMatchObject({
    ...details,
    current: true,
  });
  expect(
    Object.keys((await api("GET", `/verifications/${request_id}`, undefined, { key: null })).body),
  ).toEqual(["request_id", "status", "mail", "expires_at", "resend_after_seconds"]);
  const { attempts } = (await api("GET", "/attempts?correlation_id=ticket:7")).body;
  expect(attempts).toMatchObject([{ status: "confirmed", masked_email: "p***@example.test" }]);
  expect((await api("POST", "/attempts/search", { user_id: "7" })).body.attempts).toHaveLength(1);
});

test("without a key, every failed proof gets the same body", async () => {
  const used = await system.mailed();
  await system.confirm({ token: used.token });
  const proofs = [
    { token: used.token },
    { token: "0".repeat(40) },
    { token: "x" },
    { request_id: used.requestId, code: "1" },
  ];
  const answers = await Promise.all(
    proofs.map((proof) => api("POST", "/verifications/confirm", proof, { key: null })),
  );
  expect(answers[0]).toMatchObject({ status: 400, body: { code: "invalid_or_expired" } });
  expect(new Set(answers.map(({ body }) => JSON.stringify(body))).size).toBe(1);
  expect((await api("POST", "/verifications/confirm", proofs[0])).body.reason).toBe("used");
});

const email = "fay@example.test";
test.each([
  ["{", 400, "invalid_json", undefined],
  [{ email, metadata: { a: "x".repeat(70_000) } }, 413, "body_too_large", undefined],
  [{}, 422, "invalid_input", "email"],
  [{ email: "a@example.test, b@example.test" }, 422, "invalid_input", "email"],
  [{ email, userID: 1 }, 422, "invalid_input", "userID"],
  [`{"email":"${email}","user_id":9007199254740993}`, 422, "invalid_input", "user_id"],
  [`{"email":"${email}","metadata":{"n":9007199254740993}}`, 422, "invalid_input", "metadata.n"],
  [{ email, purpose: "notice" }, 422, "invalid_input", "purpose"],
  [{ email, purpose: "change" }, 422, "invalid_input", "user_id"],
  [{ user_id: 1, purpose: "change" }, 422, "invalid_input", "email"],
  [{ user_id: "nobody", purpose: "reverify" }, 422, "invalid_input", "user_id"],
  [{ email, action: "x".repeat(121) }, 422, "invalid_input", "action"],
  [{ email, action: "one\ntwo" }, 422, "invalid_input", "action"],
  [{ email, client_ip: "203.0.113.7:80" }, 422, "invalid_input", "client_ip"],
  [{ email, metadata: { a: "x".repeat(5000) } }, 422, "invalid_input", "metadata"],
  [{ email, expires_in: 86_401 }, 422, "invalid_input", "expires_in"],
  [{ email, method: "sms" }, 422, "invalid_input", "method"],
  [{ email, redirect_url: `${APP}.other.example/` }, 422, "invalid_input", "redirect_url"],
  [{ email, redirect_url: `${APP}@other.example/` }, 422, "invalid_input", "redirect_url"],
  [{ email, redirect_url: "http://app.acme.example/" }, 422, "invalid_input", "redirect_url"],
])("bad input %# gets its problem, and queues nothing", async (body, status, code, field) => {
  const before = await outboxSize();
  const answer = await request(body);
  expect(answer).toMatchObject({ status, body: { status, code } });
  expect(answer.headers.get("content-type")).toBe("application/problem+json");
  expect(answer.body.errors?.[0].field).toBe(field);
  expect(await outboxSize()).toBe(before);
});

test("a wrong key is never taken for none, and no key gives none of a key's fields", async () => {
  expect((await request({ email }, { key: `pp_${"0".repeat(48)}` })).status).toBe(401);
  expect((await api("GET", "/attempts?correlation_id=x", undefined, { key: null })).status).toBe(401);
  expect((await request({ email, user_id: 1 }, { key: null })).body.errors).toMatchObject([
    { field: "user_id" },
  ]);
  expect((await request({ email }, { key: null, headers: { "idempotency-key": "short" } })).status).toBe(422);
});

test("an idempotency key is the same quoted or bare, and a byte-order mark changes nothing", async () => {
  const [body, key] = [JSON.stringify({ email: uniqueEmail() }), randomUUID()];
  const first = await request(body, { headers: { "idempotency-key": key } });
  expect((await request(`\uFEFF${body}`, { headers: { "idempotency-key": `"${key}"` } })).body).toEqual(
    first.body,
  );
});

test("the link uses PUBLIC_URL whatever the Host", async () => {
  const email = uniqueEmail();
  const headers = { host: "other.example", "x-forwarded-host": "other.example" };
  httpRequest(`${url}/api/v1/verifications`, { method: "POST", headers, agent: false }, (answer) =>
    answer.resume(),
  ).end(JSON.stringify({ email }));
  expect((await system.mailTo(email)).link).toMatch(/^https:\/\/verify\.acme\.example\/v\//);
});

test("a class of 40 behind one address all succeed", async () => {
  const statuses = await Promise.all(
    Array.from({ length: 40 }, async () => {
      const email = uniqueEmail();
      await request({ email }, from("192.0.2.40"));
      const { token } = await system.mailTo(email);
      return (await api("POST", "/verifications/confirm", { token }, from("192.0.2.40"))).status;
    }),
  );
  expect(statuses).toEqual(new Array(40).fill(200));
});

test("malformed calls count; a forged header or a neighbour in the /64 gets no fresh budget", async () => {
  await Promise.all(Array.from({ length: 100 }, () => request("{", from("2001:db8:0:1::1"))));
  const forged = {
    key: null,
    headers: { ...from("2001:db8:0:1::1").headers, "x-postproof-caller": "192.0.2.9" },
  };
  for (const caller of [from("2001:db8:0:1::2"), from("192.0.2.9, 2001:db8:0:1::1"), forged]) {
    const answer = await request({ email: uniqueEmail() }, caller);
    expect(answer).toMatchObject({ status: 429, body: { code: "rate_limited" } });
    expect(Number(answer.headers.get("retry-after"))).toBeGreaterThan(0);
  }
  expect((await request({ email: uniqueEmail() }, from("2001:db8:0:2::1"))).status).toBe(202);
  expect((await request({ email: uniqueEmail() }, { headers: from("2001:db8:0:1::1").headers })).status).toBe(
    202,
  );
});

test.each([
  [APP, APP],
  ["https://other.example", null],
])("a preflight from %s is allowed for %s", async (origin, allowed) => {
  const answer = await fetch(`${url}/api/v1/verifications/confirm`, {
    method: "OPTIONS",
    headers: { origin },
  });
  expect(answer.headers.get("access-control-allow-origin")).toBe(allowed);
});

test("the server has the handler of every call", () => {
  expect(Object.values(CALLS).filter((call) => !API_HANDLERS.has(call))).toEqual([]);
});

test("a route answers alike whether the server calls it or Next's router does", async () => {
  const { requestId } = await system.mailed();
  const headers = {
    authorization: `Bearer ${apiKey}`,
    origin: APP,
    "x-correlation-id": "a",
    "idempotency-key": "k",
  };
  // Of the connection, of the moment, of Next's own client, or set by the server in front on every answer.
  const incidental =
    /^(date|connection|keep-alive|content-length|(transfer|content)-encoding|vary|x-correlation-id|x-content-type-options)$/;
  const router = system.hold(await listen("127.0.0.1", 0, await startNext()));
  async function answerOf(origin, method, path, body) {
    const answer = await fetch(`${origin}/api/v1${path}`, { method, headers, body });
    return [
      answer.status,
      [...answer.headers].filter(([name]) => !incidental.test(name)),
      await answer.text(),
    ];
  }
  for (const [status, method, path, body] of [
    [202, "POST", "/verifications", JSON.stringify({ email: uniqueEmail() })],
    [422, "POST", "/verifications", "{}"],
    [204, "OPTIONS", "/verifications"],
    [400, "POST", "/verifications/confirm", '{"token":"x"}'],
    [200, "GET", `/verifications/${requestId}`],
    [200, "GET", `/attempts?request_id=${requestId}`],
    [202, "POST", `/verifications/${requestId}/resend`],
    [200, "POST", `/verifications/${requestId}/cancel`],
    [200, "DELETE", `/users/${encodeURIComponent("auth0|a/b é%41+")}`],
    [404, "POST", "/provider-events/ses", "{}"],
  ]) {
    const direct = await answerOf(url, method, path, body);
    expect(direct[0]).toBe(status);
    expect(await answerOf(`http://127.0.0.1:${router.port}`, method, path, body)).toEqual(direct);
  }
});

test("a search for a user finds their refused resends too", async () => {
  const user_id = randomUUID();
  const { request_id } = (await request({ email: uniqueEmail(), user_id })).body;
  await request({ email: "no at sign", user_id });
  await api("POST", `/verifications/${request_id}/cancel`);
  await api("POST", `/verifications/${request_id}/resend`);
  const { refusals } = (await api("POST", "/attempts/search", { user_id })).body;
  expect(refusals.map(({ reason }) => reason)).toEqual(["invalid_input", "not_resendable"]);
});

test.each([
  ["GET", "/verifications", "POST"],
  ["GET", "/verifications/confirm", "POST"],
  ["DELETE", "/verifications/req_0", "GET"],
  ["POST", "/users/42", "GET, PUT, DELETE"],
])("%s %s is a problem that names the right method", async (method, path, allowed) => {
  const { status, headers, body } = await api(method, path);
  expect([status, body.code, headers.get("allow")]).toEqual([405, "method_not_allowed", allowed]);
});
