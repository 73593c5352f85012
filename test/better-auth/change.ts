import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { PASSWORD } from "../support/better-auth-app.ts";
import { uniqueEmail } from "../support/system.ts";
import {
  askChange,
  attemptsOf,
  client,
  newBrowser,
  open,
  passOn,
  proveUnheard,
  resets,
  signedUp,
  system,
  verified,
  webhookFor,
  whileStopped,
} from "./apps.ts";

describe("a change of address", () => {
  beforeEach(open.serve);

  test("takes effect once the new one is proven, and the former one is told", async () => {
    const jo = await verified();
    const { newEmail, mail } = await askChange(jo);
    expect(await open.account(jo.id)).toEqual({ email: jo.email, emailVerified: true });
    expect((await jo.client.postproof.confirmCode({ code: mail.code })).data.email).toBe(newEmail);
    expect(await jo.user()).toMatchObject({ email: newEmail, emailVerified: true });
    expect((await system.mailTo(jo.email, 2)).link).toBeUndefined();
  });

  test.each(["012", "021", "102", "120", "201", "210"])(
    "ends alike with webhooks in the order %s",
    async (order) => {
      const jo = await verified();
      const [first, second] = [uniqueEmail(), uniqueEmail()];
      const held = [await webhookFor(jo.email)];
      for (const email of [first, second]) held.push(await proveUnheard((await askChange(jo, email)).mail));
      for (const place of order + order) expect((await passOn(held[place])).status).toBe(200);
      expect(await open.account(jo.id)).toEqual({ email: second, emailVerified: true });
      expect(await client.user(jo.id)).toMatchObject({ email: second, source: "proven" });
    },
  );

  test.each(["taken", "vetoed", "thrown"])("to an address that is %s puts Postproof's back", async (how) => {
    const jo = await verified();
    const { newEmail, mail } = await askChange(jo, how + uniqueEmail());
    await jo.client.changeEmail({ newEmail });
    if (how === "taken") await newBrowser().signUp(newEmail);
    expect(await jo.useLink(mail)).toBe("/settings?tab=1&error=EMAIL_CHANGE_REFUSED#email");
    expect((await passOn(await webhookFor(newEmail))).status).toBe(200);
    expect(await open.account(jo.id)).toEqual({ email: jo.email, emailVerified: true });
    expect((await client.user(jo.id)).email).toBe(jo.email);
    expect((await jo.client.postproof.check()).data.newEmail).toBeUndefined();
    const others = await open.sql(`select 1 from "user" where email = $1 and "emailVerified"`, [newEmail]);
    expect(others).toEqual([]);
  });

  test.each([true, false])("does not undo an administrator's (applied before: %s)", async (wasApplied) => {
    const jo = await verified();
    const webhook = await proveUnheard((await askChange(jo)).mail);
    if (wasApplied) await passOn(webhook);
    const email = uniqueEmail();
    await open.sql(`update "user" set email = $1 where id = $2`, [email, jo.id]);
    await passOn(webhook);
    expect(await open.account(jo.id)).toEqual({ email, emailVerified: true });
    expect((await client.user(jo.id)).email).toBe(email);
  });

  test.each([
    ["running", (work) => work()],
    ["stopped", whileStopped],
  ])("that is cancelled while Postproof is %s cannot be finished by a stranger", async (_, during) => {
    const jo = await verified();
    const { mail } = await askChange(jo);
    await during(() => jo.client.postproof.cancelChange());
    const proof = await client.confirm({ token: mail.token }).catch(() => undefined);
    expect(Boolean(proof)).toBe(during === whileStopped);
    if (proof) await passOn(await webhookFor(proof.email));
    expect((await jo.client.postproof.check()).data).toEqual({
      email: jo.email,
      verified: true,
      signedIn: true,
      mail: null,
    });
    expect((await client.user(jo.id)).email).toBe(jo.email);
  });

  async function asAdministrator(call, body) {
    const boss = await signedUp();
    await open.sql(`update "user" set role = 'admin' where id = $1`, [boss.id]);
    await boss.signIn(boss.email);
    await open.auth.api[call]({ headers: boss.headers, body });
  }

  const newPassword = "a password that the thief lacks";
  test.each([
    [
      "a password reset",
      async ({ client, email, id }) => {
        await client.requestPasswordReset({ email });
        await client.resetPassword({ token: resets.get(id), newPassword });
        // The app's own callback still runs.
        expect(resets.has(id)).toBe(false);
      },
    ],
    ["a new password", ({ client }) => client.changePassword({ currentPassword: PASSWORD, newPassword })],
    ["signing out elsewhere", ({ client }) => client.revokeOtherSessions()],
    ["revoking their session", ({ client }, token) => client.revokeSession({ token })],
    [
      "an administrator revoking their session",
      (_, sessionToken) => asAdministrator("revokeUserSession", { sessionToken }),
    ],
    ["a ban", ({ id }) => asAdministrator("banUser", { userId: id })],
    [
      "a ban in an update",
      ({ id }) => asAdministrator("adminUpdateUser", { userId: id, data: { banned: true } }),
    ],
    [
      "a password from an administrator",
      ({ id }) => asAdministrator("setUserPassword", { userId: id, newPassword }),
    ],
  ])("that a thief began ends with %s", async (_, takeBack) => {
    const [jo, thief] = [await verified(), newBrowser()];
    const { token } = (await thief.signIn(jo.email)).data;
    const { mail } = await askChange(thief);
    await takeBack(jo, token);
    await expect(client.confirm({ token: mail.token })).rejects.toMatchObject({ code: "invalid_or_expired" });
    expect(await open.calls(jo.id)).toEqual([]);
  });

  describe("that is asked for more often than a query gives rows", () => {
    async function repeated() {
      const jo = await verified();
      const { newEmail, mail } = await askChange(jo);
      const { api } = open.anotherProcess({ advanced: { database: { defaultFindManyLimit: 1 } } });
      await api.changeEmail({ headers: jo.headers, body: { newEmail } });
      return { jo, api, newEmail, mails: [mail, await system.mailTo(newEmail, 2)] };
    }

    test("ends whole", async () => {
      const { jo, api, mails } = await repeated();
      await api.revokeOtherSessions({ headers: jo.headers });
      for (const { token } of mails)
        await expect(client.confirm({ token })).rejects.toMatchObject({ code: "invalid_or_expired" });
      expect(await open.calls(jo.id)).toEqual([]);
    });

    test("is finished by its first mail", async () => {
      const { jo, api, newEmail, mails } = await repeated();
      await client.confirm({ token: mails[0].token });
      expect((await api.checkVerification({ headers: jo.headers })).email).toBe(newEmail);
    });
  });

  test("is cancelled even as its request ID is being stored", async () => {
    const jo = await verified();
    const { mail } = await askChange(jo);
    const [{ key, requestId }] = await open.calls(jo.id);
    const store = `update "postproofCall" set state = $2, "requestId" = $3 where key = $1`;
    await open.sql(store, [key, "waiting", null]);
    const storing = await open.pool.connect();
    onTestFinished(() => storing.release(true));
    await storing.query("begin");
    await storing.query(store, [key, "made", requestId]);
    const cancelling = jo.client.postproof.cancelChange();
    const blocked =
      "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
    await expect.poll(() => open.sql(blocked)).toHaveLength(1);
    await storing.query("commit");
    await cancelling;
    await expect(client.confirm({ token: mail.token })).rejects.toMatchObject({ code: "invalid_or_expired" });
  });

  test.each([
    ["a verified", { enabled: false }, verified],
    ["a verified", { enabled: true, disableSignUp: true }, verified],
    ["an unverified", { enabled: true, autoSignIn: false }, signedUp],
  ])("shows %s user nothing of who has an account, with passwords at %j", async (_, passwords, arrive) => {
    const tasks = [];
    const { api } = open.anotherProcess({
      emailAndPassword: passwords,
      user: { changeEmail: { enabled: true, updateEmailWithoutVerification: false } },
      advanced: { backgroundTasks: { handler: (task) => tasks.push(task) } },
    });
    async function expectTheSameFor(newEmail) {
      const { id, headers, mail } = await arrive();
      async function ask() {
        await api.changeEmail({ headers, body: { newEmail } });
        while (tasks.length > 0) await Promise.all([...tasks]).then(({ length }) => tasks.splice(0, length));
        return (await open.calls(id)).filter(({ kind }) => kind === "change").length;
      }
      const rows = await ask();
      expect(await ask()).toBe(rows + 1);
      expect(await api.checkVerification({ headers })).toMatchObject({ newEmail, mail: null });
      await expect(client.confirm({ token: mail.token })).rejects.toMatchObject({
        code: "invalid_or_expired",
      });
      const start = Date.now();
      await api.cancelChange({ headers });
      expect(Date.now() - start).toBeGreaterThan(490);
    }
    for (const newEmail of [uniqueEmail(), (await signedUp()).email]) await expectTheSameFor(newEmail);
  });

  test("without a guard counts against the IP address", async () => {
    const jo = await verified();
    for (let mails = 1; mails < 5; mails++) await askChange(jo);
    await jo.client.changeEmail({ newEmail: uniqueEmail() });
    expect(await open.calls(jo.id)).toMatchObject([{ state: "waiting", requestId: null }]);
    await jo.client.postproof.cancelChange();
  });

  test("outlasts a refused attempt at the password", async () => {
    const [jo, stranger] = [await verified(), await signedUp()];
    const { newEmail } = await askChange(jo);
    await jo.client.changePassword({ currentPassword: "not the password", newPassword });
    const body = { userId: jo.id, newPassword };
    await expect(open.auth.api.setUserPassword({ headers: stranger.headers, body })).rejects.toThrow();
    expect((await jo.client.postproof.check()).data.newEmail).toBe(newEmail);
  });

  test("to another account's address is answered like any other, and sends nothing", async () => {
    const [jo, other] = [await verified(), await verified()];
    const answers = [];
    for (const newEmail of [other.email, uniqueEmail()]) {
      const answer = [await jo.client.changeEmail({ newEmail }), await jo.client.postproof.check()];
      expect(answer[1].data.newEmail).toBe(newEmail);
      answers.push(JSON.stringify(answer).replace(newEmail, ""));
    }
    expect(answers[0]).toEqual(answers[1]);
    expect(await attemptsOf(jo.id)).toHaveLength(2);
  });

  test("a user who arrived verified can re-verify and change", async () => {
    const { internalAdapter } = await open.auth.$context;
    const [jo, email] = [newBrowser(), uniqueEmail()];
    const { id } = await internalAdapter.createUser({ email, name: "Jo", emailVerified: true });
    await internalAdapter.linkAccount({
      userId: id,
      providerId: "credential",
      accountId: id,
      password: `${PASSWORD}#`,
    });
    await jo.signIn(email);
    await jo.client.postproof.reverify({ action: "Pay" });
    expect((await system.mailTo(email)).text).toContain("Pay");
    const { newEmail, mail } = await askChange(jo);
    await jo.useLink(mail);
    expect(await open.account(id)).toEqual({ email: newEmail, emailVerified: true });
    expect((await system.mailTo(email, 2)).link).toBeUndefined();
  });
});
