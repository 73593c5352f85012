import { afterAll, expect, test } from "vitest";
import { browserAt, newStaff } from "../support/console.ts";
import { startIdentityProvider } from "../support/identity-provider.ts";
import { systemForFile } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const provider = await startIdentityProvider();
afterAll(() => provider.stop());
const system = await systemForFile(
  {
    ...provider.settings,
    POSTPROOF_TRUSTED_PROXIES: "1",
    POSTPROOF_LIMIT_SIGN_IN_TOTAL: "2/1h",
    POSTPROOF_REQUIRE_SECOND_FACTOR: "true",
  },
  { worker: false },
);
const { url } = await addWeb(system);

const SHARED = "/admin?q=signup-1&status=sent";
const IN = [true, SHARED];
const refused = (failure) => [false, `${SHARED}&sso_error=${failure}`];

let networks = 0;
const newNetwork = () => `198.51.100.${++networks}`;

async function singleSignOn({ from = newNetwork(), onTheWayBack = (_back, _browser) => {} } = {}) {
  const browser = browserAt(url, { "x-forwarded-for": from });
  const { body } = await browser.send("POST", "auth/sign-in/social", {
    provider: "oidc",
    callbackURL: SHARED,
  });
  const back = new URL((await fetch(body.url, { redirect: "manual" })).headers.get("location"));
  await onTheWayBack(back.searchParams, browser);
  const { headers } = await browser.send("GET", back.pathname + back.search);
  return [await browser.isSignedIn(), headers.get("location")];
}

/** What each puts into the ID token, and what it answers at /userinfo. */
const SHAPES = {
  Google: (email, verified) => [{ email, email_verified: verified }],
  "Amazon Cognito": (email, verified) => [{}, { email, email_verified: String(verified) }],
  Okta: (email, verified) => [
    { ver: 1, amr: ["pwd"], idp: "00o1", email },
    { email, email_verified: verified },
  ],
  "Entra ID": (email, verified) => [{ ver: "2.0", tid: "tenant", email, xms_edov: verified }, { email }],
  "Entra ID, with the claim as text or left out": (email, verified) => [
    { ver: "2.0", tid: "tenant", email, ...(verified && { xms_edov: "1" }) },
    { email },
  ],
};

test.each(Object.entries(SHAPES))("%s lets in a verified address alone, linked or not", async (_, shape) => {
  const email = await newStaff(system, "viewer");
  for (const verified of [false, true, false, true]) {
    provider.says(email, ...shape(email.toUpperCase(), verified));
    expect(await singleSignOn()).toEqual(verified ? IN : refused("address_unverified"));
  }
  const audited = "select action from postproof.audit_log where $1 in (actor, target) order by id offset 1";
  expect((await system.sql(audited, [email])).map(({ action }) => action).join()).toBe(
    "staff.sign_in_failed,staff.sign_in,staff.sign_in_failed,staff.sign_in",
  );
  const tokens =
    "select distinct access_token, id_token from postproof.staff_accounts where provider_id = 'oidc'";
  expect(await system.sql(tokens)).toEqual([{ access_token: null, id_token: null }]);
});

test("a linked subject gets in under no other address, and a verdict counts only for its own", async () => {
  const [email, colleague] = [await newStaff(system, "viewer"), await newStaff(system, "admin")];
  for (const [outcome, ...said] of [
    [IN, { email, email_verified: true }],
    [refused("not_on_staff"), { email: "stranger@staff.test", email_verified: true }],
    [refused("linked_to_another"), { email: colleague, email_verified: true }],
    [refused("no_address"), {}],
    [refused("address_unverified"), { email }, { email_verified: true }],
    [refused("not_on_staff"), { email }, { email: "stranger@staff.test", email_verified: true }],
    [refused("bad_answer"), { email }, { sub: "another", email, email_verified: true }],
    [refused("bad_answer"), { email, email_verified: true, aud: "another client" }],
  ]) {
    provider.says(email, ...said);
    expect(await singleSignOn(), JSON.stringify(said)).toEqual(outcome);
  }
  expect(JSON.stringify(await system.sql("select * from postproof.audit_log"))).not.toContain("stranger");
});

test("every other failure leads back to the shared link with its own reason", async () => {
  const email = await newStaff(system, "viewer");
  provider.says(email, { email }, { email, email_verified: true });
  const failOnce = (event, statusCode, error) => () =>
    provider.service.once(event, (response) => Object.assign(response, { statusCode, body: { error } }));
  for (const [failure, onTheWayBack] of [
    ["denied", (back) => back.set("error", "access_denied")],
    ["provider_fault", (back) => back.set("error", "temporarily_unavailable")],
    ["expired", (back) => back.delete("state")],
    ["expired", (_, browser) => browser.forget("oauth_state")],
    ["code_refused", failOnce("beforeResponse", 401, "invalid_client")],
    ["bad_answer", failOnce("beforeUserinfo", 503, "temporarily_unavailable")],
    ["unavailable", () => system.sql("alter table postproof.staff_sessions add check (false) not valid")],
  ]) {
    expect(await singleSignOn({ onTheWayBack })).toEqual(refused(failure));
  }
  await system.sql("alter table postproof.staff_sessions drop constraint staff_sessions_check");
});

test("wrong passwords from an office stop no single sign-on, which has a budget of its own", async () => {
  const [email, from] = [await newStaff(system, "viewer"), newNetwork()];
  const guess = async () => (await browserAt(url, { "x-forwarded-for": from }).signIn(email, "wrong")).status;
  expect([await guess(), await guess(), await guess()]).toEqual([401, 401, 429]);
  provider.says(email, { email, email_verified: true });
  expect(await singleSignOn({ from })).toEqual(IN);
  provider.says(email, {});
  for (const failure of ["no_address", "no_address", "rate_limited"]) {
    expect(await singleSignOn({ from })).toEqual(refused(failure));
  }
});

test("a required second factor is the provider's business there, and a password opens nothing without one", async () => {
  const browser = browserAt(url, { "x-forwarded-for": newNetwork() });
  await browser.signIn(await newStaff(system, "admin"));
  for (const path of ["staff", "account", "overview?range=1h"]) {
    expect((await browser.send("GET", path)).body.code).toBe("second_factor_required");
  }
});
