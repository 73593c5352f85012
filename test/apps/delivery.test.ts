import { expect, onTestFinished, test } from "vitest";
import { startRelay } from "../../cli/local/relay.ts";
import { MAX_TRIES_AT_ONCE } from "../../lib/webhooks/policy.ts";
import { asBlog, BLOG, withoutBlog } from "../support/apps.ts";
import { updateWindows } from "../support/budgets.ts";
import { requestMany } from "../support/delivery.ts";
import { startHostApp, systemWithHostApp } from "../support/host-app.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";

const webhookOfBlog = ({ url, secret }) => ({
  BLOG__POSTPROOF_WEBHOOK_URL: url,
  BLOG__POSTPROOF_WEBHOOK_SECRET: secret,
});

test("each app's mail leaves under its own name and host, by its own routes", async () => {
  const own = [];
  const relay = await startRelay((mail) => void own.push(String(mail.raw)));
  onTestFinished(relay.stop);
  const system = await systemForTest({
    ...BLOG,
    BLOG__PUBLIC_URL: "https://verify.blog.example",
    BLOG__POSTPROOF_ROUTES: "own",
    OWN__SMTP_URL: relay.url,
  });
  await Promise.all([requestMany(system, 10), requestMany(system, 10, asBlog())]);
  await expect.poll(() => [system.mails.length, own.length]).toEqual([10, 10]);
  for (const raw of own) expect(raw).toMatch(/^From: .*hello@blog\.example.*verify\.blog\.example/ms);
  expect(own.join()).not.toMatch(/acme/i);
  expect(system.mails.map(({ raw }) => raw).join()).not.toMatch(/blog\.example|Oak Blog/);
});

test("one app's backlog, of batches or of single requests, does not go before another's mail", async () => {
  const system = await systemForTest({ ...BLOG, POSTPROOF_SMTP_CONNECTIONS: "1" }, { worker: false });
  await Promise.all([requestMany(system, 20), requestMany(system, 20, { bulk: true })]);
  await requestMany(system, 2, asBlog({ bulk: true, domain: "reader.test" }));
  await system.addWorker();
  await expect.poll(() => system.mails.length).toBeGreaterThanOrEqual(4);
  expect(system.mails.slice(0, 4).filter(({ to }) => to[0].endsWith("reader.test"))).toHaveLength(2);
});

test("one app's batches cannot use up what a capped route can send in time", async () => {
  const system = await systemForTest({ ...BLOG, POSTPROOF_MAILS_PER_SECOND: "1" }, { worker: false });
  const bulk = async (more = {}) => (await system.request(uniqueEmail(), { bulk: true, ...more })).outcome;
  await bulk();
  await system.sql(updateWindows({ used: 3239 }, "kind = 'bulk_mail'"));
  expect([await bulk(), await bulk(), await bulk(asBlog())]).toEqual([
    "accepted",
    "rate_limited",
    "accepted",
  ]);
});

test("a route that refuses one app's sender rests for that app alone, and takes its mail once it relents", async () => {
  let refuses = true;
  const onMailFrom = ({ address }, _session, done) =>
    done(
      refuses && address.endsWith("blog.example")
        ? Object.assign(new Error("5.7.1 Sender address rejected: not owned by user"), { responseCode: 553 })
        : undefined,
    );
  const system = await systemForTest(BLOG, { relayOptions: { onMailFrom } });
  const { requestId } = await system.request(uniqueEmail(), asBlog());
  await system.attemptOnce(requestId, { reason: "sender_refused" }, "blog");
  const resting = () => system.sql("select name from postproof.routes where reason is not null");
  await expect.poll(resting).toEqual([{ name: "default/blog" }]);
  await system.mailed();
  expect(await resting()).toEqual([{ name: "default/blog" }]);

  refuses = false;
  await system.attemptOnce(requestId, { status: "sent" }, "blog");
  await expect.poll(resting).toEqual([]);
});

test("an endpoint that hangs holds up no other app's webhooks", async () => {
  const blog = await startHostApp();
  const { system, app } = await systemWithHostApp({ ...BLOG, ...webhookOfBlog(blog) });
  const hanging = [];
  app.answer = (response) => hanging.push(response);
  await requestMany(system, MAX_TRIES_AT_ONCE + 5);
  await expect.poll(() => system.mails.length).toBe(MAX_TRIES_AT_ONCE + 5);
  await Promise.all(system.mails.map(({ token }) => system.confirm({ token })));
  await app.event(MAX_TRIES_AT_ONCE);

  const { token, email } = await system.mailed(asBlog());
  await system.confirm(asBlog({ token }));
  expect(await blog.event()).toMatchObject({ data: { app: "blog", email } });
  expect(app.events().map(({ data }) => data.app)).toEqual(Array(MAX_TRIES_AT_ONCE).fill("default"));
  app.answer = (response) => response.end();
  for (const response of hanging) response.end();
});

test("a worker that does not know an app leaves its mail and webhooks waiting, and says so", async () => {
  const blog = await startHostApp();
  const { system, app } = await systemWithHostApp({ ...BLOG, ...webhookOfBlog(blog) });
  const { token } = await system.mailed(asBlog());
  await system.worker.stop();
  await system.confirm(asBlog({ token }));
  const { requestId } = await system.request(uniqueEmail(), asBlog());

  await system.addWorker({
    ...withoutBlog(system.environment),
    BLOG__MAIL_FROM: "",
    ...webhookOfBlog({ url: "", secret: "" }),
  });
  await system.mailed();
  const said = () =>
    system.logs.filter((line) => line.includes("does not list")).map((line) => JSON.parse(line));
  await expect.poll(said).toMatchObject([
    { app: "blog", queue: "mail" },
    { app: "blog", queue: "webhook" },
  ]);
  expect(await system.story(requestId, "blog")).toMatchObject([{ status: "queued", outbox: { tries: 0 } }]);
  expect([app.calls, blog.calls]).toEqual([[], []]);

  await system.addWorker();
  await system.attemptOnce(requestId, { status: "sent" }, "blog");
  expect(await blog.event()).toMatchObject({ type: "verification.verified" });
});
