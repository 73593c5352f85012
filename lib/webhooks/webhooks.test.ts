import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { freePort } from "../../cli/local/ports.ts";
import { verifyWebhook } from "../../packages/client/src/webhook.ts";
import { dumpDatabase } from "../../test/support/database.ts";
import { requestMany } from "../../test/support/delivery.ts";
import { newSigningSecret, startHostApp, systemWithHostApp } from "../../test/support/host-app.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { createActions } from "../admin/actions.ts";
import { readSettings } from "../config/settings.ts";
import { webhookEvent } from "../contract/webhooks.ts";
import { expireDue } from "../verifications/expire.ts";
import { claimWebhooks } from "./claim.ts";
import { readWebhooks } from "./read.ts";
import { recordWebhookTries } from "./record-outcome.ts";

async function verify(system, more = {}) {
  const email = uniqueEmail();
  const { requestId } = await system.request(email, more);
  const { verifiedAt } = await system.confirm({ token: (await system.mailTo(email)).token });
  return { email, requestId, verifiedAt };
}

const webhookHistory = async (system, requestId) =>
  (await system.story(requestId))
    .flatMap((attempt) => attempt.events)
    .filter((event) => event.type.startsWith("webhook."))
    .map(({ type, reason }) => `${type} ${reason}`);

const sendAgain = async ({ runtime }, attempt_id) =>
  (
    await createActions(runtime).resendWebhook({
      actor: "a@staff.test",
      apps: ["default"],
      attempt_id,
      reason: "asked",
    })
  ).outcome;

test("a webhook is repeated under one ID and body until the endpoint takes it", async () => {
  const { app, system } = await systemWithHostApp();
  app.answer = (response) => response.writeHead(app.calls.length < 2 ? 503 : 200).end(app.calls[0].body);
  const metadata = { plan: "zoë's secret plan" };
  const { email, requestId, verifiedAt } = await verify(system, { externalId: "42", metadata });

  const event = await app.event(2);
  expect(webhookEvent.parse(event)).toEqual({
    type: "verification.verified",
    timestamp: expect.any(String),
    data: {
      app: "default",
      request_id: requestId,
      user_id: "42",
      email,
      verified_at: verifiedAt.toISOString(),
      purpose: "signup",
      metadata,
    },
  });
  const [first, second] = app.calls;
  expect([second.headers["webhook-id"], second.body]).toEqual([first.headers["webhook-id"], first.body]);
  await expect
    .poll(() => webhookHistory(system, requestId))
    .toEqual([
      "webhook.queued verification.verified",
      "webhook.retried endpoint_error",
      "webhook.sent verification.verified",
    ]);

  expect((await dumpDatabase(system.environment.DATABASE_URL)).split("secret plan")).toHaveLength(2);
  expect(system.logs.join()).not.toMatch(new RegExp(`${email}|secret plan|${requestId}`));
});

test("an endpoint that was down gets the webhook once it is back", async () => {
  const port = await freePort();
  const secret = newSigningSecret();
  const system = await systemForTest({
    POSTPROOF_WEBHOOK_URL: `http://hook:p%40ss@127.0.0.1:${port}/in?from=postproof`,
    POSTPROOF_WEBHOOK_SECRET: secret,
  });
  const { requestId, email } = await verify(system);
  await expect
    .poll(() => webhookHistory(system, requestId))
    .toContain("webhook.retried endpoint_unreachable");

  const app = await startHostApp(port);
  await expect.poll(() => app.calls).toHaveLength(1);
  const [{ body, headers, url }] = app.calls;
  expect(new Webhook(secret).verify(body, headers).data).toMatchObject({
    email,
    user_id: null,
    metadata: null,
  });
  expect([url, headers.authorization]).toEqual(["/in?from=postproof", `Basic ${btoa("hook:p@ss")}`]);
});

test("a redirect is not followed", async () => {
  const { app, system } = await systemWithHostApp();
  app.answer = (response) => response.writeHead(307, { location: "/elsewhere" }).end();
  const { requestId } = await verify(system);
  await expect.poll(() => webhookHistory(system, requestId)).toContain("webhook.retried endpoint_redirect");
  expect(app.calls.map((call) => call.url)).not.toContain("/elsewhere");
});

test("a deadline ends a try, and a status counts though its body never ends", async () => {
  const { app, system } = await systemWithHostApp({ POSTPROOF_WEBHOOK_TIMEOUT_SECONDS: "1" });
  app.answer = (response) => app.calls.length > 1 && response.writeHead(200).write("and so on");
  const { requestId } = await verify(system);
  await expect
    .poll(async () => (await webhookHistory(system, requestId)).slice(1))
    .toEqual(["webhook.retried endpoint_timeout", "webhook.sent verification.verified"]);
});

test("mail leaves while every webhook hangs", async () => {
  const { app, system } = await systemWithHostApp({ POSTPROOF_WEBHOOK_TIMEOUT_SECONDS: "60" });
  const hanging = [];
  app.answer = (response) => hanging.push(response);
  await Promise.all(Array.from({ length: 25 }, () => verify(system)));
  await app.event(20);
  await verify(system);
  expect(app.calls).toHaveLength(20);

  app.answer = (response) => response.end();
  hanging.forEach(app.answer);
  await app.event(26);
});

test("during a rotation, either secret verifies", async () => {
  const secrets = [newSigningSecret(), newSigningSecret()];
  const { app, system } = await systemWithHostApp({ POSTPROOF_WEBHOOK_SECRET: secrets.join(", ") });
  await verify(system);
  await expect.poll(() => app.calls).toHaveLength(1);
  const [{ body, headers }] = app.calls;
  for (const secret of secrets)
    expect(new Webhook(secret).verify(body, headers).type).toBe("verification.verified");
  expect(verifyWebhook(body, headers, `${newSigningSecret()}, ${secrets[1]}`).type).toBe(
    "verification.verified",
  );
  expect(app.events).toThrow("No matching signature");
});

test("it is given up after three days, and support can send it again", async () => {
  const { app, system } = await systemWithHostApp();
  app.answer = (response) => response.writeHead(500).end();
  const { requestId } = await verify(system);
  await system.sql("update postproof.webhook_outbox set queued_at = now() - interval '73 hours'");
  await expect.poll(() => webhookHistory(system, requestId)).toContain("webhook.failed endpoint_error");
  const [{ id }] = await system.story(requestId);
  expect(await readWebhooks(system.runtime.db, [id])).toMatchObject([{ status: "failed", nextTryAt: null }]);

  app.answer = (response) => response.end();
  expect(await sendAgain(system, id)).toBe("done");
  await expect.poll(() => readWebhooks(system.runtime.db, [id])).toMatchObject([{ status: "sent" }]);
  expect(new Set(app.calls.map((call) => call.headers["webhook-id"])).size).toBe(1);
  expect(await sendAgain(system, crypto.randomUUID())).toBe("not_found");
});

test("the webhook of a worker that died is sent by another, and the first can write nothing", async () => {
  const { app, system } = await systemWithHostApp({}, { worker: false });
  await system.addWorker({ POSTPROOF_WEBHOOK_URL: "" });
  const { requestId } = await verify(system);
  const [claim] = (await claimWebhooks(system.runtime, "default", 10)).claims;
  expect((await claimWebhooks(system.runtime, "default", 10)).claims).toEqual([]);

  await system.sql("update postproof.webhook_outbox set next_try_at = now()");
  await system.addWorker();
  expect(await app.event()).toEqual(claim.event);
  await expect.poll(() => webhookHistory(system, requestId)).toHaveLength(2);
  await recordWebhookTries(system.runtime, [
    { claim, outcome: { fault: "endpoint_error", detail: "HTTP 500" } },
  ]);
  expect((await webhookHistory(system, requestId)).slice(1)).toEqual(["webhook.sent verification.verified"]);
});

test("a proof's webhook goes before those of mail that ran out earlier", async () => {
  const { system, webhookTypes } = await systemWithHostApp({}, { worker: false });
  await system.addWorker({ POSTPROOF_WEBHOOK_URL: "" }).then(async (worker) => {
    await requestMany(system, 30, { bulk: true });
    await system.mailed();
    await expect.poll(() => system.mails).toHaveLength(31);
    await worker.stop();
  });
  const { token, to } = system.mails[0];
  await system.sql(
    `update postproof.verification_attempts set expires_at = now()
     where verification_id in (select id from postproof.verifications where email <> $1)`,
    to,
  );
  await expireDue(system.runtime);
  await system.confirm({ token });
  expect(await webhookTypes()).toHaveLength(31);
  const { claims } = await claimWebhooks(system.runtime, "default", 1);
  expect(claims).toMatchObject([{ event: { type: "verification.verified" } }]);
});

test("a verification whose waiting mail is overtaken is told as expired, and one that is resent is not", async () => {
  const { app, system, webhookTypes } = await systemWithHostApp({}, { worker: false });
  const email = uniqueEmail();
  const { requestId } = await system.request(email);
  await system.resend(requestId);
  expect(await webhookTypes()).toEqual([]);
  await system.request(email);
  await system.addWorker();
  expect(await app.event()).toMatchObject({ type: "verification.expired", data: { request_id: requestId } });
});

test("a proof whose webhook cannot be written does not happen", async () => {
  const { system } = await systemWithHostApp();
  const email = uniqueEmail();
  const { requestId } = await system.request(email);
  const { token } = await system.mailTo(email);
  await system.sql("alter table postproof.webhook_outbox add constraint broken check (false)");
  await expect(system.confirm({ token })).rejects.toThrow("broken");
  expect(await system.status(requestId)).toMatchObject({ status: "pending" });
});

test("without a URL nothing is written; with one, a sound secret is needed", async () => {
  const system = await systemForTest();
  await verify(system);
  expect(await system.sql("select from postproof.webhook_outbox")).toEqual([]);

  const environment = { ...system.environment, POSTPROOF_WEBHOOK_URL: "https://app.acme.example/hook" };
  expect(() => readSettings({ ...environment, PORT: "x" })).toThrow(
    /PORT is wrong.*WEBHOOK_SECRET is missing/s,
  );
  const signed = { ...environment, POSTPROOF_WEBHOOK_SECRET: newSigningSecret() };
  expect(() => readSettings({ ...signed, POSTPROOF_WEBHOOK_URL: "https://a:100%@app.acme.example" })).toThrow(
    "%25",
  );
  for (const secret of ["whsec_c2hvcnQ=", "not base64, though it is long enough for one"]) {
    const read = () => readSettings({ ...environment, POSTPROOF_WEBHOOK_SECRET: secret });
    expect(read).toThrow(/^[^\n]+\n {2}POSTPROOF_WEBHOOK_SECRET is wrong[^\n]+$/);
  }
});
