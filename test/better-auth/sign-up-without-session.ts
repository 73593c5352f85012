import { setTimeout } from "node:timers/promises";
import { admin } from "better-auth/plugins";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { postproof } from "../../packages/better-auth/src/index.ts";
import { PASSWORD } from "../support/better-auth-app.ts";
import { uniqueEmail } from "../support/system.ts";
import {
  attemptsOf,
  client,
  codeOf,
  network,
  newBrowser,
  signedUp,
  strict,
  system,
  verified,
  whileStopped,
} from "./apps.ts";

const wrong = (code) => String((Number(code) + 1) % 1e6).padStart(6, "0");

describe("a sign-up under requireEmailVerification", () => {
  beforeEach(strict.serve);

  test("a proof signs in the browser that signed up, once, and no other", async () => {
    const [jo, phone] = [await signedUp(), newBrowser()];
    const copy = newBrowser({ cookie: jo.headers.get("cookie") });
    expect(await phone.useLink(jo.mail)).toBe("/");
    expect(await phone.user()).toBeUndefined();
    expect((await jo.client.postproof.check()).data).toMatchObject({ verified: true, signedIn: true });
    expect(await jo.user()).toMatchObject({ email: jo.email });
    expect((await copy.client.postproof.check()).data.signedIn).toBe(false);
    await copy.client.postproof.withdrawSignUp();
    expect(await strict.account(jo.id)).toBeDefined();
  });

  test("whoever signed up with a victim's address is shut out by a new password", async () => {
    const stranger = await signedUp();
    await (await strict.auth.$context).internalAdapter.updatePassword(stranger.id, "the owner's own#");
    await newBrowser().useLink(stranger.mail);
    expect((await stranger.client.postproof.check()).data.signedIn).toBe(false);
  });

  test("a refused sign-in sends a mail, whose code works there", async () => {
    const [jo, laptop] = [await signedUp(), newBrowser()];
    expect(codeOf(await laptop.signIn(jo.email))).toBe("EMAIL_NOT_VERIFIED");
    const { code } = await system.mailTo(jo.email, 2);
    expect((await laptop.client.postproof.confirmCode({ code })).data).toMatchObject({
      verified: true,
      signedIn: false,
    });
    expect((await laptop.signIn(jo.email)).error).toBeNull();
    // The account is in use now.
    await jo.client.postproof.withdrawSignUp();
    expect(await strict.account(jo.id)).toBeDefined();
  });

  test("a withdrawn sign-up leaves the address nowhere", async () => {
    const jo = await signedUp();
    await jo.client.postproof.withdrawSignUp();
    expect(await strict.account(jo.id)).toBeUndefined();
    expect([await attemptsOf(jo.id), await strict.calls(jo.id)]).toEqual([[], []]);
    expect(codeOf(await jo.client.postproof.check())).toBe("NOTHING_TO_VERIFY");
  });

  test("a second sign-up can finish the first with a code, but does not enter it", async () => {
    const [jo, laptop] = [await signedUp(), newBrowser()];
    await laptop.signUp(jo.email);
    const { data } = await laptop.client.postproof.confirmCode({ code: jo.mail.code });
    expect(data).toMatchObject({ verified: true, signedIn: false });
  });

  test.each([
    ["running", (work) => work()],
    ["stopped", whileStopped],
  ])(
    "new, unverified and verified addresses get the same answers while Postproof is %s",
    async (_, during) => {
      const [pending, proven] = [await signedUp(), await verified()];
      async function answersFor(email) {
        const { client: auth, signUp, headers } = newBrowser();
        const answers = [(await signUp(email)).error, headers.get("cookie").split("=")[0]];
        answers.push(await auth.sendVerificationEmail({ email }), await auth.postproof.check());
        for (let guess = 0; guess < 6; guess++) {
          answers.push(await auth.postproof.confirmCode({ code: wrong(pending.mail.code) }));
        }
        answers.push(await auth.postproof.withdrawSignUp());
        return JSON.stringify(answers).replaceAll(email, "");
      }
      const answers = await during(() =>
        Promise.all([uniqueEmail(), pending.email, proven.email].map(answersFor)),
      );
      expect(answers).toEqual(Array(3).fill(answers[0]));
      expect([await strict.account(pending.id), await strict.account(proven.id)]).not.toContain(undefined);
    },
  );

  function holdCalls() {
    const { promise, resolve } = Promise.withResolvers();
    network.holdsCalls = promise;
    onTestFinished(resolve);
    return resolve;
  }

  /** An answer that waited for a held call would never come. */
  function patientApi() {
    const plugin = postproof({ ...strict.plugin, reverify: { "/change-email": false }, timeoutMs: 600_000 });
    return strict.anotherProcess({ plugins: [plugin] }).api;
  }

  test("no answer waits for a Postproof that hangs, and the mail follows", async () => {
    const [fresh, newEmail] = [uniqueEmail(), uniqueEmail()];
    const [pending, mover] = await Promise.all([signedUp(), verified()]);
    await mover.signIn(mover.email);
    const api = patientApi();
    const release = holdCalls();
    await Promise.all([
      api.signUpEmail({ body: { email: fresh, password: PASSWORD, name: "Jo" } }),
      api.sendVerificationEmail({ body: { email: pending.email } }),
      api.changeEmail({ headers: mover.headers, body: { newEmail } }),
    ]);
    release();
    await Promise.all([system.mailTo(fresh), system.mailTo(pending.email, 2), system.mailTo(newEmail)]);
  });

  async function changing() {
    const jo = await verified();
    await jo.signIn(jo.email);
    const api = patientApi();
    await api.changeEmail({ headers: jo.headers, body: { newEmail: uniqueEmail() } });
    const requestId = await vi.waitUntil(
      async () => (await strict.calls(jo.id)).find(({ kind }) => kind === "change").requestId,
      { timeout: 30_000 },
    );
    return { jo, api, requestId, status: async () => (await client.status(requestId)).status };
  }

  async function resetPassword(api, { id }) {
    const token = crypto.randomUUID();
    const reset = {
      identifier: `reset-password:${token}`,
      value: id,
      expiresAt: new Date(Date.now() + 60_000),
    };
    await (await strict.auth.$context).internalAdapter.createVerificationValue(reset);
    await api.resetPassword({ body: { token, newPassword: PASSWORD } });
  }

  test.each([
    ["a cancel", (api, { headers }) => api.cancelChange({ headers })],
    ["another", (api, { headers }) => api.changeEmail({ headers, body: { newEmail: uniqueEmail() } })],
    ["a password reset", resetPassword],
  ])("ending a change by %s stores the call and leaves it time, but does not wait for it", async (_, end) => {
    const { jo, api, requestId, status } = await changing();
    const [release, start] = [holdCalls(), Date.now()];
    await end(api, jo);
    expect(Date.now() - start).toBeGreaterThan(490);
    expect(await strict.calls(jo.id)).toContainEqual(expect.objectContaining({ kind: "cancel", requestId }));
    release();
    await expect.poll(status).toBe("expired");
  });

  test("a change that ends while Postproof is stopped is cancelled there afterwards", async () => {
    const { jo, api, status } = await changing();
    await whileStopped(async () => {
      await api.cancelChange({ headers: jo.headers });
      const soon = ({ kind, dueAt }) => kind === "cancel" && dueAt < new Date(Date.now() + 10_000);
      await expect.poll(async () => (await strict.calls(jo.id)).some(soon)).toBe(true);
    });
    await expect.poll(status).toBe("expired");
  });

  test("an administrator's answer waits for the cancel", async () => {
    const { jo, status } = await changing();
    const plugins = [postproof(strict.plugin), admin({ adminUserIds: [jo.id] })];
    // With a handler, nothing else holds the answer.
    const advanced = { ...strict.auth.options.advanced, backgroundTasks: { handler() {} } };
    const { api } = strict.anotherProcess({ plugins, advanced });
    await api.revokeUserSessions({ headers: jo.headers, body: { userId: jo.id } });
    expect((await strict.calls(jo.id)).filter(({ kind }) => kind !== "signup")).toEqual([]);
    expect(await status()).toBe("expired");
  });

  test("a process that may sleep after its answer leaves time for the call, even after a slow hash", async () => {
    const { email: taken } = await signedUp();
    const hashedAt = new Map();
    async function hash(password) {
      await setTimeout(600);
      hashedAt.set(password, Date.now());
      return password;
    }
    const { api } = strict.anotherProcess({
      emailAndPassword: { ...strict.auth.options.emailAndPassword, password: { hash } },
    });
    const signUp = async (email) => {
      await api.signUpEmail({ body: { email, password: email, name: "Jo" } });
      expect(Date.now() - hashedAt.get(email)).toBeGreaterThan(490);
    };
    await Promise.all([uniqueEmail(), taken].map(signUp));
  });

  test("a handler for background tasks is given the calls to Postproof", async () => {
    const [email, release, tasks] = [uniqueEmail(), holdCalls(), []];
    const backgroundTasks = { handler: (task) => tasks.push(task) };
    const { api } = strict.anotherProcess({ advanced: { ...strict.auth.options.advanced, backgroundTasks } });
    const { user } = await api.signUpEmail({ body: { email, password: PASSWORD, name: "Jo" } });
    await api.sendVerificationEmail({ body: { email } });
    release();
    await Promise.all(tasks);
    expect(await strict.calls(user.id)).toContainEqual(expect.objectContaining({ state: "made" }));
    await system.mailTo(email);
  });
});
