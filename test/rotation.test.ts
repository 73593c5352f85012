import { URI } from "otpauth";
import { expect, test } from "vitest";
import { freePort } from "../cli/local/ports.ts";
import { createKey } from "../lib/api-keys/keys.ts";
import { ipDigestOf } from "../lib/budgets/ip-digest.ts";
import { hostApp, stranger } from "./support/callers.ts";
import { startCommand } from "./support/command.ts";
import { browserAt, newStaff, nextCode, PASSWORD } from "./support/console.ts";
import { systemForTest, uniqueEmail } from "./support/system.ts";

const [OLD, NEW] = ["old", "new"].map((age) => `the ${age} secret that only this test uses`);
/** The steps of docs/operations.md. */
const STEPS = [OLD, `${OLD},${NEW}`, `${NEW},${OLD}`, NEW].map((POSTPROOF_SECRET) => ({ POSTPROOF_SECRET }));

test.each([1, 2])(
  "while step %i rolls out, any mix of processes sends and confirms mail of either side",
  async (step) => {
    const sides = [STEPS[step - 1], STEPS[step]];
    const system = await systemForTest({}, { worker: false });
    const webs = await Promise.all(sides.map((side) => system.addRuntime(side)));
    for (const side of sides) {
      const people = [];
      for (const asked of webs) {
        for (const confirms of webs) {
          for (const by of ["token", "code"]) {
            const email = uniqueEmail();
            people.push({ email, confirms, by, ...(await system.request(email, {}, asked)) });
          }
        }
      }
      const worker = await system.addWorker(side);
      for (const { email, confirms, by, requestId } of people) {
        const { token, code } = await system.mailTo(email);
        const proof = by === "token" ? { token } : { requestId, code };
        expect(await system.confirm(proof, confirms)).toMatchObject({ outcome: "verified" });
      }
      await worker.stop();
    }
  },
);

test("a send that is repeated across a rotation carries the same link and code", async () => {
  const system = await systemForTest(STEPS[0]);
  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "drop", times: 1 });
  await system.request(email);
  const { token, code } = await system.mailTo(email);
  await system.worker.stop();
  await system.addWorker(STEPS[2]);
  expect(await system.mailTo(email, 2)).toMatchObject({ token, code });
});

test("a secret that is dropped too soon ends its links, and its waiting mail leaves once it is back", async () => {
  const system = await systemForTest(STEPS[0]);
  const [mailed, waiting] = [uniqueEmail(), uniqueEmail()];
  await system.request(mailed);
  const { token } = await system.mailTo(mailed);
  await system.worker.stop();
  const { requestId } = await system.request(waiting);

  const hasty = await system.addWorker(STEPS[3]);
  expect(await system.confirm({ token }, await system.addRuntime(STEPS[3]))).toMatchObject({
    reason: "unknown",
  });
  await system.attemptOnce(requestId, {
    events: expect.arrayContaining([expect.objectContaining({ reason: "secret_missing" })]),
  });
  await hasty.stop();
  await system.addWorker(STEPS[2]);
  expect(await system.confirm({ token: (await system.mailTo(waiting)).token })).toMatchObject({
    outcome: "verified",
  });
});

test("keys, users, idempotency keys and the budgets of an address outlive the secret; a caller's start afresh", async () => {
  const limits = { POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "1/1h", POSTPROOF_LIMIT_REQUEST_PER_IP: "1/1h" };
  const system = await systemForTest({ ...STEPS[0], ...limits });
  const admit = ({ operations, settings }) =>
    operations.admit("request_per_ip", stranger({ ipDigest: ipDigestOf(settings, "default", "192.0.2.1") }));
  const key = await createKey(system.runtime.db, "shop");
  const [email, call] = [uniqueEmail(), { externalId: "7", idempotencyKey: "once" }];
  const { requestId } = await system.request(email, call);
  await system.confirm({ token: (await system.mailTo(email)).token });
  // The success has given its mail back.
  await system.request(email);
  await admit(system.runtime);
  expect(await admit(system.runtime)).toMatchObject({ outcome: "rate_limited" });

  const rotated = await system.addRuntime(STEPS[3]);
  expect(await rotated.operations.findApiKey(key)).toBeDefined();
  expect(await rotated.operations.readUser({ caller: hostApp(), externalId: "7" })).toMatchObject({ email });
  expect(await system.request(email, call, rotated)).toMatchObject({ requestId });
  expect(await system.request(email, {}, rotated)).toMatchObject({ outcome: "rate_limited" });
  expect(await admit(rotated)).toBeUndefined();
});

test("a member of staff is signed out at step 2, and keeps password and second factor past step 3", async () => {
  const PORT = String(await freePort());
  const PUBLIC_URL = `http://127.0.0.1:${PORT}`;
  const system = await systemForTest({ ...STEPS[1], PORT, PUBLIC_URL }, { worker: false });
  let web: ReturnType<typeof startCommand> | undefined;
  async function restartAt(step) {
    await web?.stop();
    web = startCommand(["web"], { ...system.environment, ...STEPS[step] });
    await web.logged("web started");
  }
  const [email, browser] = [await newStaff(system, "viewer"), browserAt(PUBLIC_URL)];

  await restartAt(0);
  await browser.signIn(email);
  const { totpURI } = (await browser.send("POST", "auth/two-factor/enable", { password: PASSWORD })).body;
  const enterCode = (code) => browser.send("POST", "auth/two-factor/verify-totp", { code });
  await enterCode(URI.parse(totpURI).generate());
  await restartAt(1);
  expect(await browser.isSignedIn()).toBe(true);
  await restartAt(2);
  expect(await browser.isSignedIn()).toBe(false);

  await restartAt(3);
  expect((await browser.signIn(email)).body).toEqual({ twoFactorRedirect: true });
  await enterCode(nextCode(totpURI));
  expect(await browser.isSignedIn()).toBe(true);
});
