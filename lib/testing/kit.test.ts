import { once } from "node:events";
import { createServer } from "node:http";
import { createTransport } from "nodemailer";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { builtInInbox } from "../../cli/local/inbox/built-in.ts";
import { startInbox } from "../../cli/local/inbox/start.ts";
import { systemForTest } from "../../test/support/system.ts";
import { addWeb } from "../../test/support/web.ts";
import { createKey } from "../api-keys/keys.ts";
import { createKit, openInbox, startPostproof } from "./any-runner.ts";

const stack = await startPostproof({ backupRoute: true });
afterAll(stack.stop);
const newKit = (options) => createKit({ env: stack.env, ...options });
const appSends = (mail) =>
  createTransport(stack.env.POSTPROOF_TEST_SMTP_URL).sendMail({
    from: "app@acme.test",
    text: "Hello",
    ...mail,
  });

test("a user is set, changes their address twice, and is asked again at the last", async () => {
  const kit = newKit();
  const [second, third] = [kit.newEmail(), kit.newEmail()];
  await kit.setUser();
  for (const email of [second, third]) {
    await kit.request({ purpose: "change", email, client_ip: "192.0.2.1" });
    await kit.client.confirm({ email, code: (await kit.waitForMail(email)).code });
  }
  const user = { user_id: kit.userId };
  expect(await kit.waitForNotice()).toMatchObject({ to: [kit.email], links: [], codes: [] });
  expect(await kit.waitForNotice(user)).toMatchObject({ to: [second], attempt: { purpose: "notice" } });
  await kit.expectNoMailQueued(user);

  const { to, text, code } = await kit.waitForMail(
    await kit.request({ purpose: "reverify", action: "Leave" }),
  );
  expect([to, text]).toEqual([[third], expect.stringContaining("Action: Leave")]);
  expect(await kit.client.confirm({ ...user, code, purpose: "reverify" })).toMatchObject({
    purpose: "reverify",
  });
});

test("the app's own mail is found by subject, pattern or predicate, each mail once", async () => {
  const kit = newKit();
  await kit.waitForMail(await kit.request());
  const waiting = kit.waitForAnyMail("Reset");
  await appSends({ to: `x${kit.email}`, subject: "Reset for another" });
  await appSends({ to: kit.email, subject: "Welcome" });
  await appSends({
    to: kit.email,
    subject: "Reset 1",
    html: '<a href="https://acme.test/r?a=1&amp;b=2">Go</a>',
  });
  await appSends({ to: `Jo <${kit.email.toUpperCase()}>`, subject: "Reset 2", text: "Enter 004217." });
  await appSends({ to: "team@acme.test", cc: kit.email, subject: "Copied" });
  await appSends({ to: "team@acme.test", bcc: kit.email, subject: "Hidden", text: "You are invited" });

  expect(await waiting).toMatchObject({ subject: "Reset 1", links: ["https://acme.test/r?a=1&b=2"] });
  expect(await kit.waitForAnyMail(/^reset/gi)).toMatchObject({ subject: "Reset 2", codes: ["004217"] });
  expect((await kit.waitForAnyMail(({ text }) => text.includes("invited"))).subject).toBe("Hidden");
  expect((await kit.waitForAnyMail()).subject).toBe("Welcome");
  expect((await kit.waitForAnyMail()).subject).toBe("Copied");
});

test("an address with a past gives only this test's mail, and a miss lists the subjects without codes", async () => {
  const to = newKit({ domain: "bücher.example.test" }).email;
  await appSends({ to, subject: "Old" });
  const kit = newKit({ timeoutMs: 0, since: new Date(Date.now() + 1) });
  await expect(kit.waitForAnyMail("", to)).rejects.toThrow(/\[no-mail\].*POSTPROOF_TEST_SMTP_URL/);
  await appSends({ to, subject: "004217 is new" });
  await expect(kit.waitForAnyMail("Old", to)).rejects.toThrow('The address has: "###### is new".');
});

test("a fault strikes the app's own mail, whichever recipient it is set for", async () => {
  const kit = newKit({ timeoutMs: 0 });
  await kit.setFault({ kind: "defer", at: "data", times: 1 });
  const mail = { to: ["first@acme.test", kit.email], subject: "Invitation" };
  await expect(appSends(mail)).rejects.toMatchObject({ responseCode: 451 });
  await expect(kit.waitForAnyMail()).rejects.toThrow("has set a fault");
  await appSends(mail);
  expect((await kit.waitForAnyMail()).subject).toBe("Invitation");
});

test("a request is for the test's user, and its mail lists the link and the code", async () => {
  const kit = newKit();
  await kit.request();
  const { link, code, links, codes, token } = await kit.waitForMail({ user_id: kit.userId });
  expect([links, codes[0]]).toEqual([[link], code]);
  await kit.client.confirm({ token });
  expect((await kit.client.user(kit.userId)).email).toBe(kit.email);
});

test("with a backup route, mail fails over during an outage", async () => {
  const kit = newKit();
  await kit.setOutage("refuse-quota");
  onTestFinished(() => kit.setOutage());
  const { attempt } = await kit.expectExactlyOneMail(await kit.request());
  const answers = attempt.events.filter(({ type }) => /^delivery\.(retried|sent)/.test(type));
  expect(answers.map(({ route }) => route)).toEqual(["default", "backup"]);
  await expect(
    startPostproof({ backupRoute: true, settings: { SMTP_URL: "smtp://127.0.0.1:1" } }),
  ).rejects.toThrow("needs the stack's own inbox");
});

/** An installation with no control port, and a key that can neither erase nor read metrics. */
async function staging() {
  const inbox = await startInbox({ program: builtInInbox });
  onTestFinished(inbox.stop);
  const system = await systemForTest({ SMTP_URL: inbox.smtpUrl });
  const { url } = await addWeb(system);
  const apiKey = await createKey(system.runtime.db, "qa", { scopes: ["verify", "history"] });
  return { system, env: { POSTPROOF_URL: url, POSTPROOF_API_KEY: apiKey, MAILPIT_URL: inbox.url } };
}

test("on a shared installation, a key with verify and history does all but the faults", async () => {
  const kit = createKit(await staging());
  await kit.request();
  const { token } = await kit.waitForMail(await kit.expectQueued());
  await kit.client.confirm({ token });
  await kit.waitForEvent("token.consumed");
  await kit.expectExactlyOneMail();
  await kit.expectNoMailQueued();
  expect(await kit.timeline()).toContain("confirmed");
  await kit.dispose();
  await expect(kit.client.eraseUser(kit.userId)).rejects.toMatchObject({ code: "forbidden" });
  await expect(kit.setFault({ kind: "defer" })).rejects.toThrow("POSTPROOF_CONTROL_URL is not set");
});

test("mail that waits untried for a resting route is blamed on the relay, not on a backlog", async () => {
  const { system, env } = await staging();
  await system.worker.stop();
  await system.relay.setOutage("refuse-password");
  await system.addWorker({ SMTP_URL: system.relay.url });
  const first = createKit({ env });
  await first.waitForEvent("delivery.retried", await first.request());

  const kit = createKit({ env, timeoutMs: 0 });
  const error = await kit.waitForMail(await kit.request()).catch((thrown) => thrown);
  expect(error).toMatchObject({
    where: "relay-refused",
    message: expect.stringContaining("No route takes mail"),
  });
  expect(error.timeline).not.toContain("delivery.");
});

test("an inbox behind a password gets it in a header, and no message shows it", async () => {
  const seen = [];
  const server = createServer(({ url, headers }, response) => {
    seen.push(url.split("?")[0], headers.authorization);
    response.writeHead(401).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const inbox = openInbox(`http://qa:s%40cret@127.0.0.1:${server.address().port}/mail/`);
  const { message } = await inbox.mailsTo("jo@example.test").catch((error) => error);
  expect(seen).toEqual(["/mail/api/v1/search", `Basic ${btoa("qa:s@cret")}`]);
  expect(message).toContain("answered 401");
  expect(message).not.toContain("cret");
});
