import { globSync } from "node:fs";
import { dirname } from "node:path/posix";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { browserAt, newStaff, PASSWORD } from "../support/console.ts";
import { createExpectNo5xx } from "../support/expect-no-5xx.ts";
import { hostileBytes, hostileJson, hostileObject, hostileText, inUrl } from "../support/hostile.ts";
import { NO_BUDGETS, systemForFile, uniqueEmail } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const system = await systemForFile(NO_BUDGETS);
const web = await addWeb(system);
const expectNo5xx = createExpectNo5xx(system, web);

const { headers } = await browserAt(web.url).signIn(await newStaff(system, "admin"));
const cookie = headers
  .getSetCookie()
  .map((line) => line.split(";")[0])
  .join("; ");
const [{ id: attempt_id }] = await system.story((await system.request(uniqueEmail())).requestId);
const person = { email: await newStaff(system, "viewer") };
const action = { attempt_id, reason: "asked", idempotency_key: "once" };
const preview = { app: "default", language: "en", purpose: "signup", method: "both" };
const search = [{}, ["q", "status", "domain", "app", "last", "from", "until", "cursor"]];

/** Each call with a sound input, and with the fields that it takes besides. */
const CALLS = {
  "GET abuse": [{ range: "1h" }, ["app"]],
  "GET overview": [{ range: "1h" }, ["app"]],
  "GET audit": [{}, ["action", "person", "attempt_id", "from", "until", "cursor"]],
  "GET apps": [{ app: "default" }],
  "GET apps/mail": [preview],
  "GET apps/preview": [preview, ["page"]],
  "GET me": [{}, ["role"]],
  "GET account": [{}, ["email"]],
  "GET story": [{ attempt_id }],
  "POST search": search,
  "POST export": search,
  "POST actions/resend": [action],
  "POST actions/reset-budgets": [action],
  "POST actions/lift-suppression": [action],
  "POST actions/resend-webhook": [action],
  "POST actions/cancel": [action],
  "POST keys": [{ name: "a key" }],
  "DELETE keys": [{ name: "a key" }],
  "POST staff": [{ email: uniqueEmail(), role: "viewer" }, ["limit_to"]],
  "PATCH staff": [{ ...person, role: "viewer" }, ["limit_to"]],
  "POST auth/sign-in/email": [{ ...person, password: "wrong" }],
  "POST auth/sign-in/social": [{ provider: "oidc", callbackURL: "/admin" }],
  "GET auth/callback/oidc": [{ code: "1", state: "1" }, ["error"]],
  "POST auth/change-password": [{ currentPassword: "wrong", newPassword: "short" }, ["revokeOtherSessions"]],
  "POST auth/two-factor/enable": [{ password: "wrong" }],
  "POST auth/two-factor/disable": [{ password: "wrong" }],
  "POST auth/two-factor/verify-totp": [{ code: "123456" }],
  "POST auth/two-factor/verify-backup-code": [{ code: "123456" }],
  "POST auth/two-factor/generate-backup-codes": [{ password: "wrong" }],
  "POST set-password/check": [{ token: "unknown" }],
  "POST set-password": [{ token: "unknown", password: PASSWORD }],
  "POST staff/reset": [person],
  "DELETE staff": [person],
};

test("no route of the console is left out", () => {
  const covered = Object.keys(CALLS).map((call) => call.split(" ")[1].replace(/^auth.*/, "auth/[...path]"));
  const routes = globSync("**/route.ts", { cwd: "app/admin/api" }).map((file) =>
    dirname(file.replaceAll("\\", "/")),
  );
  expect(new Set(covered)).toEqual(new Set(routes));
});

test.each(Object.entries(CALLS))("%s gives no 5xx for bad input", async (call, [sound, more = []]) => {
  const [method, route] = call.split(" ");
  const [fields, values] = [
    [...Object.keys(sound), ...more],
    ["2027-01-01T00:00:00Z", ...Object.values(sound)],
  ];
  const queries = fc
    .tuple(fc.constantFrom(...fields), inUrl(hostileText(values)))
    .map(([field, text]) => `?${new URLSearchParams(sound)}&${field}=${text}`);
  const calls = fc.record({
    method: fc.constant(method),
    path: (method === "GET" ? queries : fc.constant("")).map((query) => `/admin/api/${route}${query}`),
    headers: fc.constant({ cookie, "sec-fetch-site": "same-origin", origin: web.url }),
    body: fc.oneof(hostileBytes, { weight: 8, arbitrary: hostileObject(sound, fields, hostileJson(values)) }),
  });
  // A password's hash is slow by design.
  await expectNo5xx(calls, route.startsWith("auth") ? 20 : 50);
});
