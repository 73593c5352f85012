import { betterAuth } from "better-auth";
import { APIError } from "better-auth/api";
import { bearer } from "better-auth/plugins";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { postproof } from "../packages/better-auth/src/index.ts";
import { PASSWORD, startPostproofForApps } from "./support/better-auth-app.ts";
import { uniqueEmail } from "./support/system.ts";

const { system, origin, webhooks, addApp, newBrowser, client, passOn, signedUp, whileStopped } =
  await startPostproofForApps({ POSTPROOF_LIMIT_REQUEST_PER_IP: "5/1h" });

const DELETE = "Delete your account";
const welcomed = [];
let losesAnswers = false;
const beforeMoveTo = new Map();

// People are signed in before they have proven their address.
const open = await addApp({
  session: { cookieCache: { enabled: true } },
  emailVerification: { afterEmailVerification: async ({ email }) => welcomed.push(email) },
  databaseHooks: {
    user: {
      update: {
        async before({ email }) {
          await beforeMoveTo.get(email)?.();
          if (email?.startsWith("thrown")) throw new APIError("FORBIDDEN");
          return !email?.startsWith("vetoed");
        },
      },
      delete: { before: async ({ name }) => name !== "Kept" },
    },
  },
  plugin: {
    locale: (user) => (user.name === "Jean" ? "fr" : undefined),
    async fetch(request, init) {
      const response = await fetch(request, init);
      if (losesAnswers && request.url.endsWith("/verifications")) throw new Error("The answer is lost.");
      return response;
    },
  },
});
const strict = await addApp({
  emailAndPassword: { requireEmailVerification: true },
  emailVerification: { autoSignInAfterVerification: true },
  advanced: { database: { generateId: "serial" } },
  plugin: { reverify: { "/delete-user": DELETE, "/change-email": "Move" } },
  plugins: [bearer()],
});

const codeOf = ({ error }) => error?.code;
const wrong = (code) => String((Number(code) + 1) % 1e6).padStart(6, "0");
const attemptsOf = async (id) => (await client.attempts({ user_id: id })).attempts;
const webhookFor = (email) =>
  vi.waitUntil(() => webhooks.find(({ data }) => data.email === email), { timeout: 30_000 });

/** Uses the link where no redirect follows, and gives the webhook. */
async function proveUnheard({ token, to }) {
  await client.confirm({ token });
  return webhookFor(to[0]);
}

async function verified(rest = {}) {
  const person = await signedUp(rest);
  await person.useLink(person.mail);
  return person;
}

async function askChange(person, newEmail = uniqueEmail()) {
  await person.client.changeEmail({ newEmail, callbackURL: "/settings?tab=1#email" });
  return { newEmail, mail: await system.mailTo(newEmail) };
}

test.each([
  [{ apiKey: " " }, "needs the option `apiKey`"],
  [{ reverify: { "/delete-usr": DELETE } }, '"/delete-usr", which is no path'],
])("the options %o stop the start", async (given, message) => {
  const options = { url: origin, apiKey: "key", webhookSecret: "secret", ...given };
  const start = async () => betterAuth({ baseURL: origin, plugins: [postproof(options)] }).$context;
  await expect(start()).rejects.toThrow(message);
});

describe("without requireEmailVerification", () => {
  beforeEach(open.serve);

  test("the link verifies the account, past the cookie cache, and leads to callbackURL", async () => {
    const jo = await signedUp({ callbackURL: "/welcome?a=1&b=%2F" });
    expect(await jo.user()).toMatchObject({ emailVerified: false });
    expect(await jo.useLink(jo.mail)).toBe("/welcome?a=1&b=%2F");
    expect(await jo.user()).toMatchObject({ email: jo.email, emailVerified: true });
    expect(await open.calls(jo.id)).toEqual([]);
  });

  test("after 'send again', the first mail's code works", async () => {
    const jo = await signedUp();
    await jo.client.sendVerificationEmail({ email: jo.email });
    await system.mailTo(jo.email, 2);
    expect(codeOf(await jo.client.postproof.confirmCode({ code: "12" }))).toBe("INVALID_CODE");
    const { data } = await jo.client.postproof.confirmCode({ code: ` ${jo.mail.code} ` });
    expect(data).toMatchObject({ email: jo.email, verified: true, signedIn: true });
  });

  test("a page that asks learns of a proof before any webhook, and of a dead mailbox", async () => {
    const jo = await signedUp();
    await proveUnheard(jo.mail);
    expect((await jo.client.postproof.check()).data.verified).toBe(true);

    const [other, email] = [newBrowser(), uniqueEmail()];
    system.relay.setFault(email, { kind: "reject" });
    await other.signUp(email);
    await expect.poll(async () => (await other.client.postproof.check()).data.mail).toBe("undeliverable");
  });

  test("redirects and webhooks at once run afterEmailVerification once", async () => {
    const jo = await signedUp();
    const webhook = await proveUnheard(jo.mail);
    const redirect = () =>
      jo.send(`${origin}/api/auth/postproof/callback?request_id=${webhook.data.request_id}`);
    const answers = await Promise.all([passOn(webhook), redirect(), passOn(webhook), redirect()]);
    expect(answers.map((one) => one.headers.get("location") ?? one.status)).toEqual([200, "/", 200, "/"]);
    expect(await open.account(jo.id)).toEqual({ email: jo.email, emailVerified: true });
    expect(welcomed.filter((email) => email === jo.email)).toHaveLength(1);
  });

  test("neither a query string nor an unsigned webhook verifies anything", async () => {
    const jo = await signedUp();
    const [{ request_id }] = await attemptsOf(jo.id);
    const visit = (query) => jo.send(`${origin}/api/auth/postproof/callback?${query}`);
    for (const id of [request_id, "req_unknown"]) {
      const { headers } = await visit(`request_id=${id}&status=verified`);
      expect(headers.get("location")).toBe("/?error=VERIFICATION_OUTDATED");
    }
    expect((await visit(`request_id=${request_id}&callbackURL=https://other.example`)).status).toBe(403);
    const body = JSON.stringify({ type: "verification.verified", data: { request_id } });
    expect((await passOn({ body, headers: { "content-type": "application/json" } })).status).toBe(400);
    expect(await open.account(jo.id)).toMatchObject({ emailVerified: false });
  });

  test("a corrected address replaces the mistyped one, whose link dies", async () => {
    const jo = await signedUp();
    const { newEmail, mail } = await askChange(jo);
    expect(await open.account(jo.id)).toEqual({ email: newEmail, emailVerified: false });
    await expect(client.confirm({ token: jo.mail.token })).rejects.toMatchObject({
      code: "invalid_or_expired",
    });
    await jo.useLink(mail);
    expect(await open.account(jo.id)).toEqual({ email: newEmail, emailVerified: true });
  });

  test("the late proof of one's own address does not verify a victim's", async () => {
    const jo = await signedUp();
    const webhook = await proveUnheard(jo.mail);
    const { newEmail } = await askChange(jo);
    expect((await passOn(webhook)).status).toBe(200);
    expect((await jo.client.postproof.check()).data.verified).toBe(false);
    expect(await open.account(jo.id)).toEqual({ email: newEmail, emailVerified: false });
  });

  test("nor does a proof that comes in the middle of the correction", async () => {
    const [jo, victim] = [await signedUp(), uniqueEmail()];
    const webhook = await proveUnheard(jo.mail);
    beforeMoveTo.set(victim, () => passOn(webhook));
    await jo.client.changeEmail({ newEmail: victim });
    expect(welcomed).toContain(jo.email);
    expect(await open.account(jo.id)).toEqual({ email: victim, emailVerified: false });
  });

  test("'send again' from a stale cookie cache does not offer the account to the mistyped address", async () => {
    const jo = await signedUp();
    const stale = newBrowser({ cookie: jo.headers.get("cookie") });
    await jo.useLink((await askChange(jo)).mail);
    expect((await stale.client.sendVerificationEmail({ email: jo.email })).error).toBeNull();
    expect(await attemptsOf(jo.id)).toHaveLength(2);
  });

  test("mail is in the person's language, and counts against their IP address", async () => {
    const headers = new Headers({ "accept-language": "xx, de;q=0.8", "x-forwarded-for": "203.0.113.7" });
    const languages = [];
    for (const name of ["Jo", "Jean", "Jo", "Jo", "Jo"]) {
      const email = uniqueEmail();
      await open.auth.api.signUpEmail({ headers, body: { email, name, password: PASSWORD } });
      languages.push(/<html[^>]* lang="(\w+)"/.exec((await system.mailTo(email)).html)[1]);
    }
    expect(languages.slice(0, 2)).toEqual(["de", "fr"]);
    const body = { email: uniqueEmail(), name: "Jo", password: PASSWORD };
    const { user } = await open.auth.api.signUpEmail({ headers, body });
    const [{ state, dueAt }] = await open.calls(user.id);
    expect([state, dueAt - Date.now() > 600_000]).toEqual(["waiting", true]);
  });

  describe("a change of address", () => {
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

    test.each(["taken", "vetoed", "thrown"])(
      "to an address that is %s puts Postproof's back",
      async (how) => {
        const jo = await verified();
        const { newEmail, mail } = await askChange(jo, how + uniqueEmail());
        await jo.client.changeEmail({ newEmail });
        if (how === "taken") await newBrowser().signUp(newEmail);
        expect(await jo.useLink(mail)).toBe("/settings?tab=1&error=EMAIL_CHANGE_REFUSED#email");
        expect((await passOn(await webhookFor(newEmail))).status).toBe(200);
        expect(await open.account(jo.id)).toEqual({ email: jo.email, emailVerified: true });
        expect((await client.user(jo.id)).email).toBe(jo.email);
        expect((await jo.client.postproof.check()).data.newEmail).toBeUndefined();
        const others = await open.sql(`select 1 from "user" where email = $1 and "emailVerified"`, [
          newEmail,
        ]);
        expect(others).toEqual([]);
      },
    );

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

  describe("a re-verification", () => {
    const spend = ({ headers }, action) =>
      open.auth.api.spendReverification({ headers, body: { action } }).then(
        () => "allowed",
        (error) => error.body.code,
      );

    test("counts for its session and action, once", async () => {
      const [jo, laptop] = [await verified(), newBrowser()];
      await laptop.signIn(jo.email);
      await jo.client.postproof.reverify({ action: "Pay 5", callbackURL: "/pay" });
      expect(await spend(jo, "Pay 5")).toBe("REVERIFICATION_REQUIRED");
      expect(await laptop.useLink(await system.mailTo(jo.email, 2))).toBe("/pay");
      expect(await spend(laptop, "Pay 5")).toBe("REVERIFICATION_REQUIRED");
      expect(await spend(jo, "Pay 500")).toBe("REVERIFICATION_REQUIRED");
      const results = await Promise.all([1, 2, 3].map(() => spend(jo, "Pay 5")));
      expect(results.filter((result) => result === "allowed")).toHaveLength(1);
    });

    test("takes its first code after a second mail, and lasts ten minutes", async () => {
      const [jo, action] = [await verified(), "Pay"];
      await jo.client.postproof.reverify({ action });
      const { code } = await system.mailTo(jo.email, 2);
      await jo.client.postproof.reverify({ action });
      await system.mailTo(jo.email, 3);
      expect((await jo.client.postproof.confirmCode({ action, code })).data.verified).toBe(true);
      await system.sql(
        "update postproof.verifications set closed_at = closed_at - interval '10 minutes' where purpose = 'reverify'",
      );
      expect(await spend(jo, action)).toBe("REVERIFICATION_REQUIRED");
    });

    test("needs a session, a verified address and an action of one line", async () => {
      const ask = async (who, action = "Pay") => codeOf(await who.client.postproof.reverify({ action }));
      expect(await ask(newBrowser())).toBe("NOTHING_TO_VERIFY");
      expect(await ask(await signedUp())).toBe("VERIFIED_EMAIL_REQUIRED");
      expect(await ask(await verified(), "Pay\nnow")).toBe("VALIDATION_ERROR");
    });
  });

  test("a deleted user is erased, unless the app keeps them", async () => {
    const [jo, kept] = [await verified(), await verified({ name: "Kept" })];
    await askChange(jo);
    for (const person of [jo, kept]) await person.client.deleteUser({});
    await open.sql(`update "postproofCall" set "dueAt" = now() - interval '1 second' where kind = 'erase'`);
    await open.auth.api.retryPostproofCalls();
    await expect(client.user(jo.id)).rejects.toMatchObject({ code: "not_found" });
    expect((await client.user(kept.id)).email).toBe(kept.email);
    expect([...(await open.calls(jo.id)), ...(await open.calls(kept.id))]).toEqual([]);
    expect((await passOn(await webhookFor(kept.email))).status).toBe(200);
  });

  test("while Postproof is stopped, mail and erasures wait, and the rest is refused clearly", async () => {
    const [leaver, mover, unheard] = [await verified(), await verified(), await signedUp()];
    const webhook = await proveUnheard(unheard.mail);
    const [jo, email, newEmail] = [newBrowser(), uniqueEmail(), uniqueEmail()];
    const id = await whileStopped(async () => {
      const { user } = (await jo.signUp(email)).data;
      await jo.client.sendVerificationEmail({ email });
      expect((await jo.client.postproof.check()).data.mail).toBe("delayed");
      expect((await mover.client.changeEmail({ newEmail })).error).toBeNull();
      expect((await leaver.client.deleteUser({})).error).toBeNull();
      const unavailable = { status: 503, code: "VERIFICATION_UNAVAILABLE" };
      expect((await mover.client.postproof.reverify({ action: "Pay" })).error).toMatchObject(unavailable);
      expect((await jo.client.postproof.confirmCode({ code: "123456" })).error).toMatchObject(unavailable);
      expect((await passOn(webhook)).status).toBe(503);
      return user.id;
    });
    expect(open.logs.join()).toContain(`the mail of user ${id} waits`);
    await jo.useLink(await system.mailTo(email));
    await mover.useLink(await system.mailTo(newEmail));
    expect(await attemptsOf(id)).toHaveLength(1);
    expect(await open.account(id)).toEqual({ email, emailVerified: true });
    expect(await open.account(mover.id)).toEqual({ email: newEmail, emailVerified: true });
    await expect.poll(() => attemptsOf(leaver.id)).toEqual([]);
  });

  test("a request whose answer is lost sends one mail, and its proof counts", async () => {
    const jo = await verified();
    losesAnswers = true;
    const { newEmail, mail } = await askChange(jo);
    const webhook = await proveUnheard(mail);
    losesAnswers = false;
    await expect.poll(async () => (await open.calls(jo.id))[0].state).toBe("made");
    await passOn(webhook);
    expect(await open.account(jo.id)).toEqual({ email: newEmail, emailVerified: true });
    expect(system.mailsTo(newEmail)).toHaveLength(1);
  });

  test("a new process makes the calls that a dead one left", async () => {
    const jo = await signedUp();
    await open.sql(`delete from "user" where id = $1`, [jo.id]);
    await open.sql(
      `update "postproofCall" set kind = 'erase', state = 'waiting', "dueAt" = now() - interval '1 second' where "userId" = $1`,
      [jo.id],
    );
    await open.anotherProcess().api.getSession({ headers: new Headers() });
    await expect.poll(() => attemptsOf(jo.id)).toEqual([]);
  });
});

describe("with requireEmailVerification", () => {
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

  test("a guarded change can be sent again, but not to another address", async () => {
    const [jo, newEmail] = [await verified(), uniqueEmail()];
    const change = async (to) => codeOf(await jo.client.changeEmail({ newEmail: to }));
    expect(await change(newEmail)).toBe("REVERIFICATION_REQUIRED");
    await jo.client.postproof.reverify({ action: "Move" });
    await jo.useLink(await system.mailTo(jo.email, 2));
    expect([await change(newEmail), await change(newEmail)]).toEqual([undefined, undefined]);
    expect(await change(uniqueEmail())).toBe("REVERIFICATION_REQUIRED");
    await jo.useLink(await system.mailTo(newEmail, 2));
    expect((await strict.account(jo.id)).email).toBe(newEmail);
  });

  test("a guard judges the session that acts, where a bearer token comes before the cookie", async () => {
    const [jo, thief] = [await verified(), await verified()];
    const authorization = `Bearer ${(await jo.client.getSession()).data.session.token}`;
    async function prove(browser, { email }) {
      await browser.client.postproof.reverify({ action: DELETE });
      await client.confirm({ token: (await system.mailTo(email, 2)).token });
    }
    await prove(thief, thief);
    const both = newBrowser({ authorization, cookie: thief.headers.get("cookie") });
    expect(codeOf(await both.client.deleteUser({}))).toBe("REVERIFICATION_REQUIRED");

    const app = newBrowser({ authorization });
    await prove(app, jo);
    expect((await app.client.deleteUser({})).error).toBeNull();
    expect(await strict.account(jo.id)).toBeUndefined();
  });

  test("a guarded path names its action, and goes ahead after the proof", async () => {
    const jo = await verified();
    expect((await jo.client.deleteUser({})).error).toMatchObject({
      code: "REVERIFICATION_REQUIRED",
      action: DELETE,
    });
    await jo.client.postproof.reverify({ action: DELETE });
    await jo.useLink(await system.mailTo(jo.email, 2));
    expect((await jo.client.deleteUser({})).error).toBeNull();
    expect([await strict.account(jo.id), await attemptsOf(jo.id)]).toEqual([undefined, []]);
  });
});
