import { OAuth2Server } from "oauth2-mock-server";
import { URI } from "otpauth";
import { afterAll, expect, test } from "vitest";
import { reencryptSecondFactors } from "../../lib/admin/staff/auth-secrets.ts";
import { createSignIn } from "../../lib/admin/staff/sign-in.ts";
import { runCommand } from "../support/command.ts";
import { browserAt, newStaff, PASSWORD, signedIn } from "../support/console.ts";
import { systemForFile } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const provider = new OAuth2Server();
await provider.issuer.keys.generate("RS256");
await provider.start(0, "127.0.0.1");
provider.issuer.url = `http://127.0.0.1:${provider.address().port}`;
afterAll(() => provider.stop());

const system = await systemForFile(
  {
    POSTPROOF_TRUSTED_PROXIES: "1",
    POSTPROOF_LIMIT_SIGN_IN: "3/15m",
    POSTPROOF_OIDC_ISSUER: `${provider.issuer.url}/`,
    POSTPROOF_OIDC_CLIENT_ID: "postproof",
    POSTPROOF_OIDC_CLIENT_SECRET: "for the stand-in",
  },
  { worker: false },
);
const { url } = await addWeb(system);
const staff = (args, input = "") => runCommand(["staff", ...args], system.environment, { input });

test("an address signs in as people type it, and only the cookie holds the session", async () => {
  const email = await newStaff(system, "viewer");
  const { text, headers } = await browserAt(url).signIn(` ${email.toUpperCase()} `);
  expect(text).toBe("{}");
  expect(headers.get("set-cookie")).toMatch(
    /^__Secure-postproof.*Path=\/admin; HttpOnly; Secure; SameSite=Lax/,
  );
});

test("racing wrong passwords spend a caller's budget, whatever it claims, and lock nobody else out", async () => {
  const email = await newStaff(system, "viewer");
  const from = (address) => browserAt(url, { "x-forwarded-for": address });
  const guesses = [1, 2, 3, 4, 5].map((claimed) =>
    from(`192.0.2.${claimed}, 198.51.100.7`).signIn(email, "a wrong guess"),
  );
  expect((await Promise.all(guesses)).map(({ status }) => status).sort()).toEqual([401, 401, 401, 429, 429]);
  expect(Number((await from("198.51.100.7").signIn(email)).headers.get("retry-after"))).toBeGreaterThan(0);
  // More often than the limit: a success costs nothing.
  for (let time = 0; time < 4; time++) expect((await from("198.51.100.8").signIn(email)).status).toBe(200);
});

test("with TOTP a password alone is not enough, also after the secret is rotated", async () => {
  const person = await signedIn(system, url, "viewer");
  const { totpURI, backupCodes } = (
    await person.send("POST", "auth/two-factor/enable", { password: PASSWORD })
  ).body;
  const code = () => ({ code: URI.parse(totpURI).generate() });
  await person.send("POST", "auth/two-factor/verify-totp", code());

  const phoneless = browserAt(url);
  expect((await phoneless.signIn(person.email)).body).toEqual({ twoFactorRedirect: true });
  expect(await phoneless.isSignedIn()).toBe(false);
  expect((await phoneless.send("POST", "auth/two-factor/verify-totp", { code: "12345" })).status).toBe(401);
  await phoneless.send("POST", "auth/two-factor/verify-backup-code", { code: backupCodes[0] });
  expect(await phoneless.isSignedIn()).toBe(true);

  const newer = "the secret that takes the place of the first";
  await reencryptSecondFactors(
    await system.addRuntime({ POSTPROOF_SECRET: `${newer},${system.environment.POSTPROOF_SECRET}` }),
  );
  const { forward } = createSignIn(await system.addRuntime({ POSTPROOF_SECRET: newer }));
  const post = (path, body, cookie = "") =>
    forward({
      path,
      body,
      callerAddress: "127.0.0.1",
      request: new Request(url, { method: "POST", headers: { cookie } }),
    });
  const first = await post("sign-in/email", { email: person.email, password: PASSWORD });
  const cookie = first.headers.getSetCookie().map((line) => line.split(";")[0]);
  expect((await post("two-factor/verify-totp", code(), cookie.join("; "))).status).toBe(200);
});

async function singleSignOn(claims) {
  provider.service.removeAllListeners("beforeTokenSigning");
  provider.service.on("beforeTokenSigning", ({ payload }) =>
    Object.assign(payload, { sub: claims.email, ...claims }),
  );
  const browser = browserAt(url);
  const { body } = await browser.send("POST", "auth/sign-in/social", {
    provider: "oidc",
    callbackURL: "/admin?q=signup-1",
  });
  const back = new URL((await fetch(body.url, { redirect: "manual" })).headers.get("location"));
  const { headers } = await browser.send("GET", back.pathname + back.search);
  return [await browser.isSignedIn(), headers.get("location")];
}

test("OpenID Connect lets in only staff whose address the provider has verified", async () => {
  const email = await newStaff(system, "viewer");
  const refused = [false, expect.stringContaining("/admin?error=")];
  expect(await singleSignOn({ email, email_verified: false })).toEqual(refused);
  expect(await singleSignOn({ email: "stranger@staff.test", email_verified: true })).toEqual(refused);
  expect(await singleSignOn({ email, email_verified: true })).toEqual([true, "/admin?q=signup-1"]);
  expect(
    await system.sql(
      "select access_token, id_token from postproof.staff_accounts where provider_id = 'oidc'",
    ),
  ).toEqual([{ access_token: null, id_token: null }]);
});

test("the command adds, lists, resets and removes staff", async () => {
  const [email, browser] = ["jo@staff.test", browserAt(url)];
  const add = ["add", "Jo@Staff.test", "--role", "Support", "--password-stdin"];
  expect(await staff(add, "short\n")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("12 to 128"),
  });
  expect(await staff(add, `\ufeff${PASSWORD}\r\n`)).toMatchObject({ code: 0, stdout: "" });
  expect((await staff(["list"])).stdout).toContain(`${email}\tsupport\tactive`);
  expect((await browser.signIn(email)).status).toBe(200);

  const link = new URL((await staff(["reset", email])).stdout);
  expect(link.origin + link.pathname).toBe("https://verify.acme.example/admin/set-password");
  expect(await browser.isSignedIn()).toBe(false);
  const setPassword = async () =>
    (await browser.send("POST", "set-password", { token: link.hash.slice(1), password: "a second password" }))
      .status;
  expect((await Promise.all([setPassword(), setPassword()])).sort()).toEqual([200, 422]);
  expect((await browser.signIn(email)).status).toBe(401);
  expect((await browser.signIn(email, "a second password")).status).toBe(200);

  await staff(["remove", email]);
  expect(await browser.isSignedIn()).toBe(false);
});
