import { URI } from "otpauth";
import { expect, test } from "vitest";
import { reencryptSecondFactors } from "../../lib/admin/staff/auth-secrets.ts";
import { createSignIn } from "../../lib/admin/staff/sign-in.ts";
import { addStaff, resetStaff } from "../../lib/admin/staff/staff.ts";
import { age } from "../support/age.ts";
import { runCommand } from "../support/command.ts";
import { browserAt, newStaff, nextCode, PASSWORD, signedIn } from "../support/console.ts";
import { systemForFile } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const system = await systemForFile(
  {
    POSTPROOF_TRUSTED_PROXIES: "1",
    POSTPROOF_LIMIT_SIGN_IN: "3/15m",
    POSTPROOF_LIMIT_SIGN_IN_TOTAL: "6/1h",
  },
  { worker: false },
);
const { url } = await addWeb(system);
const staff = (args, input = "") => runCommand(["staff", ...args], system.environment, { input });

let networks = 0;
const elsewhere = () => browserAt(url, { "x-forwarded-for": `192.0.2.${++networks}` });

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
  const { authenticate } = createSignIn(await system.addRuntime({ POSTPROOF_SECRET: newer }));
  const post = (path, body, cookie = "") =>
    authenticate({
      path,
      body,
      callerAddress: "127.0.0.1",
      ipDigest: "local",
      request: new Request(url, { method: "POST", headers: { cookie } }),
    });
  const first = await post("sign-in/email", { email: person.email, password: PASSWORD });
  const cookie = first.headers.getSetCookie().map((line) => line.split(";")[0]);
  expect((await post("two-factor/verify-totp", { code: nextCode(totpURI) }, cookie.join("; "))).status).toBe(
    200,
  );
});

async function withTotp() {
  const [email, browser] = [await newStaff(system, "viewer"), elsewhere()];
  await browser.signIn(email);
  const { body } = await browser.send("POST", "auth/two-factor/enable", { password: PASSWORD });
  await browser.send("POST", "auth/two-factor/verify-totp", { code: URI.parse(body.totpURI).generate() });
  return { email, browser, ...body };
}

async function atSecondStep(email, browser = elsewhere()) {
  expect((await browser.signIn(email)).body).toEqual({ twoFactorRedirect: true });
  return (code) =>
    browser.send("POST", `auth/two-factor/verify-${code.includes("-") ? "backup-code" : "totp"}`, { code });
}

const statusesOf = async (calls) => (await Promise.all(calls)).map(({ status }) => status).sort();
const times = (count, call) => statusesOf(Array.from({ length: count }, call));

test("an office's mistakes stop no colleague's code, invitation or change of password", async () => {
  const [{ email, totpURI }, office] = [await withTotp(), { "x-forwarded-for": "203.0.113.1" }];
  const colleague = browserAt(url, office);
  const enter = await atSecondStep(email, colleague);
  expect(await times(7, (_, n) => browserAt(url, office).signIn(`typo${n}@staff.test`))).toContain(429);

  expect((await enter(nextCode(totpURI))).status).toBe(200);
  const change = { currentPassword: PASSWORD, newPassword: "a second password" };
  expect((await colleague.send("POST", "auth/change-password", change)).status).toBe(200);
  const invited = { actor: "tests", email: "new@staff.test", role: "viewer" };
  const [token, newcomer] = [await addStaff(system.runtime.db, invited), browserAt(url, office)];
  await newcomer.send("POST", "set-password", { token, password: PASSWORD });
  expect((await newcomer.signIn(invited.email)).status).toBe(200);
});

test("strangers on many networks lock out new browsers only, until a reset", async () => {
  const [email, own, colleagues] = [await newStaff(system, "viewer"), elsewhere(), elsewhere()];
  await own.signIn(email);
  await own.send("POST", "auth/sign-out");
  await colleagues.signIn(await newStaff(system, "viewer"));
  expect(await times(7, () => elsewhere().signIn(email, "a guess"))).toEqual([...Array(6).fill(401), 429]);
  expect((await colleagues.signIn(email)).status).toBe(429);
  expect((await own.signIn(email)).status).toBe(200);
  // Whoever finds that browser is slowed too.
  expect(await times(4, () => own.signIn(email, "a guess"))).toEqual([401, 401, 401, 429]);

  await resetStaff(system.runtime.db, { actor: "tests", email, password: PASSWORD });
  expect((await elsewhere().signIn(email)).status).toBe(200);
});

test("one who has the password guesses few codes, from however many networks, and the owner still gets in", async () => {
  const { email, browser, totpURI } = await withTotp();
  const statuses = [];
  for (const code of ["1", "2", "a-b", "4"]) statuses.push((await (await atSecondStep(email))(code)).status);
  expect(statuses).toEqual([401, 401, 401, 429]);
  expect((await (await atSecondStep(email, browser))(nextCode(totpURI))).status).toBe(200);

  const failures = await system.sql(
    "select detail from postproof.audit_log where action = 'staff.sign_in_failed' and target = $1 order by id",
    [email],
  );
  expect(failures.map(({ detail }) => detail).join()).toBe(
    "wrong code,wrong code,wrong backup code,too many tries",
  );
});

test("a TOTP code signs in once, also in a race, and new backup codes end the old", async () => {
  const { email, browser, totpURI, backupCodes } = await withTotp();
  const [code, steps] = [nextCode(totpURI), [await atSecondStep(email), await atSecondStep(email)]];
  expect(await statusesOf(steps.map((enter) => enter(code)))).toEqual([200, 401]);

  const { body } = await browser.send("POST", "auth/two-factor/generate-backup-codes", {
    password: PASSWORD,
  });
  const enter = await atSecondStep(email);
  expect((await enter(backupCodes[0])).status).toBe(401);
  expect((await enter(body.backupCodes[0])).status).toBe(200);
  expect((await browser.send("GET", "account")).body.backup_codes_left).toBe(9);
});

test("turning TOTP on ends the sessions that a password alone opened", async () => {
  const [person, other] = [await signedIn(system, url, "viewer"), elsewhere()];
  await other.signIn(person.email);
  const { body } = await person.send("POST", "auth/two-factor/enable", { password: PASSWORD });
  await person.send("POST", "auth/two-factor/verify-totp", { code: nextCode(body.totpURI) });
  expect([await person.isSignedIn(), await other.isSignedIn()]).toEqual([true, false]);
});

test("the audit log has failed sign-ins, but nothing that was typed for an unknown account", async () => {
  const [admin, email] = [await signedIn(system, url, "admin"), await newStaff(system, "viewer")];
  await elsewhere().signIn(email, "a guess");
  await elsewhere().signIn("my.p@ssword.test");
  const { body, text } = await admin.send("GET", "audit?action=staff.sign_in_failed");
  expect(body.entries).toContainEqual(expect.objectContaining({ target: email, detail: "wrong password" }));
  expect(body.entries.filter(({ detail }) => detail === "not on the staff")).toMatchObject([
    { target: null },
  ]);
  expect(text).not.toContain("ssword.test");
});

test("an invitation that has run out says so", async () => {
  const token = await addStaff(system.runtime.db, {
    actor: "tests",
    email: "late@staff.test",
    role: "viewer",
  });
  expect((await staff(["list"])).stdout).toContain("late@staff.test\tviewer\tinvited");
  await age(system, "49 hours");
  expect((await staff(["list"])).stdout).toContain("late@staff.test\tviewer\tlink expired");
  expect((await browserAt(url).send("POST", "set-password/check", { token })).status).toBe(422);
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
