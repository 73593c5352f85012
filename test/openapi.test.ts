import { resolve } from "node:path";
import { expect, test } from "vitest";
import { run } from "../cli/local/programs.ts";
import { createClient, verifyWebhook } from "../packages/client/src/index.ts";
import { scratchFolder } from "./support/files.ts";
import { systemWithHostApp } from "./support/host-app.ts";
import { holdToOpenApi } from "./support/openapi.ts";
import { routesUnder } from "./support/routes.ts";
import { systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const system = await systemForFile({
  POSTPROOF_PUBLIC_REQUESTS: "true",
  POSTPROOF_REDIRECT_ORIGINS: "https://app.acme.example",
  POSTPROOF_LIMIT_RESEND: "1/1h",
  POSTPROOF_POSTMARK_WEBHOOK_SECRET: "a-password-for-postmark",
});
const { url, apiKey } = await addWeb(system);
const api = await holdToOpenApi(url);
const client = createClient({ url, apiKey, fetch: api.fetch, retries: 0 });
const browser = createClient({ url, fetch: api.fetch, retries: 0 });

const refused = (call, code) => expect(call).rejects.toMatchObject({ code });

test("the document has exactly the routes under app/api/v1", async () => {
  const routes = (await routesUnder("app/api/v1"))
    .filter(({ file }) => !file.includes("[..."))
    .map(
      ({ method, file }) => `${method} ${file.replace(/^app|\/route\.ts$/g, "").replace(/\[\w+\]/g, "{}")}`,
    );
  const documented = api.operations.map(({ method, path }) => `${method} ${path.replace(/{\w+}/g, "{}")}`);
  expect(documented.sort(), "add the call to lib/contract/calls.ts").toEqual(routes.sort());
});

test("each route is bound to the contract of its own method and path, and has a preflight if browsers may call it", async () => {
  for (const { method, file } of await routesUnder("app/api/v1")) {
    if (file.includes("[...")) continue;
    const handlers = await import(resolve(file));
    const path = file.replace(/^app\/api\/v1|\/route\.ts$/g, "").replace(/\[(\w+)\]/g, "{$1}");
    expect(handlers[method].contract, file).toMatchObject({ method, path });
    expect("OPTIONS" in handlers, file).toBe(handlers[method].contract.auth === "optional");
  }
});

test("Redocly's strict rules find nothing", async () => {
  const cwd = scratchFolder({ "openapi.json": JSON.stringify(api.document) });
  const env = { ...process.env, REDOCLY_TELEMETRY: "off", REDOCLY_SUPPRESS_UPDATE_NOTICE: "true" };
  const lint = ["lint", "--extends=recommended-strict", "--format=json", "openapi.json"];
  const { stdout } = await run("redocly", lint, { cwd, env }).catch((failed) => failed);
  expect(JSON.parse(stdout).problems).toEqual([]);
});

test("every call of the client succeeds with an answer that the document describes", async () => {
  const email = uniqueEmail();
  const { request_id } = await client.request({
    email,
    user_id: 42,
    method: "both",
    locale: null,
    redirect_url: "https://app.acme.example/done",
    metadata: { plan: ["pro"] },
    expires_in: 600,
  });
  const { token } = await system.mailTo(email);
  await browser.resend(request_id);
  expect(await browser.status(request_id)).toMatchObject({ status: "pending" });
  await refused(browser.resend(request_id), "rate_limited");
  expect(await client.confirm({ token })).toMatchObject({ email, user_id: "42" });
  expect(await client.status(request_id)).toMatchObject({ status: "verified", current: true });

  expect(await Array.fromAsync(client.allAttempts({ request_id, limit: 1 }))).toHaveLength(2);
  expect((await client.attempts({ email })).refusals).toHaveLength(1);
  const other = await browser.request({ email: uniqueEmail() });
  expect(await client.cancel(other.request_id)).toMatchObject({ status: "cancelled" });
  expect((await client.batch([{ email: uniqueEmail() }, { email: "nobody" }])).results).toHaveLength(2);
  expect(await client.user(42)).toMatchObject({ email });
  expect(await client.setUser(42, { email })).toMatchObject({ source: "imported" });
  expect(await client.eraseAddress(email)).toEqual({ status: "erased" });
  expect(await client.eraseUser(42)).toMatchObject({ status: "erased" });
  await api.fetch(`${url}/api/v1/provider-events/postmark`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa("postmark:a-password-for-postmark")}` },
    body: JSON.stringify({ type: "provider.delivered", data: { message_id: "<other@example.test>" } }),
  });

  const succeeded = (name) => api.answered.has(`${name} 200`) || api.answered.has(`${name} 202`);
  expect(api.operations.map(({ operationId }) => operationId).filter((name) => !succeeded(name))).toEqual([]);
});

test("a real webhook passes the client's check, and is what the document describes", async () => {
  const { app, system } = await systemWithHostApp();
  const email = uniqueEmail();
  await system.request(email);
  await system.confirm({ token: (await system.mailTo(email)).token });
  await app.event();
  const event = verifyWebhook(app.calls[0].body, app.calls[0].headers, app.secret);
  expect(event).toMatchObject({ type: "verification.verified", data: { email } });
  api.expectValid(
    api.document.webhooks.verification.post.requestBody.content["application/json"].schema,
    event,
  );
});

test("refusals are those that the document describes", async () => {
  const idempotencyKey = "one-key";
  const { request_id } = await client.request({ email: uniqueEmail(), user_id: "u" }, { idempotencyKey });
  await refused(
    client.request({ email: uniqueEmail(), user_id: "u" }, { idempotencyKey }),
    "idempotency_key_reused",
  );
  await refused(client.request({ email: "nobody" }), "invalid_input");
  await refused(client.request({ email: "x".repeat(70_000) }), "body_too_large");
  await refused(client.confirm({ token: "wrong" }), "invalid_or_expired");
  await refused(client.attempts({ request_id, limit: 1000 }), "invalid_input");
  await client.cancel(request_id);
  await refused(browser.resend(request_id), "not_resendable");
  for (const call of [client.status, client.resend, client.cancel]) await refused(call("req_0"), "not_found");
});

test.each(api.operations)(
  "$operationId asks for a key as the document says",
  async ({ method, path, security }) => {
    const call = (headers) => api.fetch(url + path.replace("{provider}", "postmark"), { method, headers });
    const keyless = security.some((scheme) => Object.keys(scheme).length === 0);
    expect((await call({})).status === 401).toBe(!keyless);
    expect((await call({ authorization: "Bearer wrong" })).status).toBe(401);
  },
);
