import { beforeEach, describe, expect, test } from "vitest";
import { PASSWORD } from "../support/better-auth-app.ts";
import { uniqueEmail } from "../support/system.ts";
import {
  askChange,
  attemptsOf,
  beforeMoveTo,
  client,
  codeOf,
  newBrowser,
  open,
  origin,
  passOn,
  proveUnheard,
  signedUp,
  system,
  welcomed,
} from "./apps.ts";

describe("a sign-up that gives a session", () => {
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
});
