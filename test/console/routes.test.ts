import { globSync } from "node:fs";
import { expect, test } from "vitest";
import { mayActAs, ROLES } from "../../lib/contract/roles.ts";
import { browserAt, signedIn } from "../support/console.ts";
import { routesUnder } from "../support/routes.ts";
import { systemForFile, uniqueEmail } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const system = await systemForFile();
const { url, apiKey } = await addWeb(system);
const people = { nobody: browserAt(url) };
for (const role of ROLES) people[role] = await signedIn(system, url, role);

// A route that is not named here must turn away all but admins.
const NEEDS = [
  [/^\/admin(\/api)?\/(set-password.*|auth\/.*)$/, "nobody"],
  [/^\/admin\/api\/(search|export|story|overview|abuse|apps(\/.*)?|me|account)$/, "viewer"],
  [/^\/admin(|\/attempts\/.*|\/overview|\/abuse|\/apps|\/account)$/, "viewer"],
  [/^\/admin\/api\/actions\//, "support"],
];
const needsOf = (path) => NEEDS.find(([pattern]) => pattern.test(path))?.[1] ?? "admin";
const pathOf = (file) => file.replace(/^app|\/(route\.ts|page\.tsx)$/g, "").replace(/\[.*\]/, "any");

const pages = globSync("app/admin/**/page.tsx").map(pathOf);
const calls = (await routesUnder("app/admin")).map(({ method, file }) => [method, pathOf(file)]);

test("the walk finds the routes", () => {
  expect(pages).toContain("/admin/audit");
  expect(calls).toContainEqual(["DELETE", "/admin/api/staff"]);
});

test.each(calls)("%s %s checks the role and the origin", async (method, path) => {
  for (const [held, browser] of Object.entries(people)) {
    const { status } = await browser.send(method, path);
    if (mayActAs(held, needsOf(path))) expect([200, 404, 422], held).toContain(status);
    else expect(status, held).toBe(held === "nobody" ? 401 : 403);
  }
  if (method === "GET") return;
  for (const headers of [
    {},
    { origin: "null" },
    { origin: "https://other.example" },
    { origin: url, "sec-fetch-site": "same-site" },
  ]) {
    expect((await people.admin.send(method, path, {}, headers)).body.code).toBe("cross_site");
  }
});

test.each(pages)("the page %s checks the role, under a strict policy", async (path) => {
  for (const [held, browser] of Object.entries(people)) {
    const { text, headers } = await browser.send("GET", path);
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self' 'nonce-/);
    expect(headers.get("cache-control")).toContain("no-store");
    // The sign-in form is the only view that is told about single sign-on.
    expect(/"sso\\"|This page needs the/.test(text), held).toBe(!mayActAs(held, needsOf(path)));
  }
});

test("an API key is no session, and nobody can sign up or raise their own role", async () => {
  const asHostApp = await people.nobody.send(
    "POST",
    "search",
    {},
    { origin: url, authorization: `Bearer ${apiKey}` },
  );
  expect(asHostApp.status).toBe(401);
  for (const path of ["sign-up/email", "update-user", "request-password-reset", "change-email"]) {
    expect((await people.viewer.send("POST", `auth/${path}`, { role: "admin" })).status).toBe(404);
  }
});

test("an address in a page's URL is not written into the page", async () => {
  const { text, status } = await people.viewer.send("GET", "/admin?q=fay.lin%40example.test&status=sent");
  expect(status).toBe(200);
  expect(text).not.toContain("fay.lin");
});

test("an action and its audit row commit together, or neither does", async () => {
  const email = uniqueEmail();
  const { requestId } = await system.request(email);
  const { id } = await system.attemptOnce(requestId, { status: "sent" });
  const act = (name, reason, more) =>
    people.support.send("POST", `actions/${name}`, { attempt_id: id, reason, ...more });
  const audited = () =>
    system.sql("select action, reason, detail from postproof.audit_log where target = $1 order by id", [id]);

  expect((await act("cancel", "  ")).body.detail).toBe("reason is empty");
  await system.sql("alter table postproof.audit_log add check (reason <> 'unwritable')");
  for (const name of ["resend", "cancel", "reset-budgets"])
    expect((await act(name, "unwritable")).status).toBe(500);
  expect(await system.story(requestId)).toMatchObject([{ status: "sent", events: { length: 4 } }]);
  expect(await audited()).toEqual([]);

  const doubleClick = [1, 2].map(() => act("resend", `${email} asked`, { idempotency_key: "one" }));
  expect((await Promise.all(doubleClick)).map(({ text }) => text)).toEqual(["{}", "{}"]);
  await act("cancel", "ticket 12");
  expect((await act("resend", "too late")).status).toBe(409);
  expect(await system.story(requestId)).toMatchObject([{ status: "revoked" }, { status: "revoked" }]);
  expect((await audited()).slice(1)).toEqual([
    { action: "verification.resend", reason: "***@example.test asked", detail: "done" },
    { action: "verification.cancel", reason: "ticket 12", detail: "done" },
    { action: "verification.resend", reason: "too late", detail: "not_resendable" },
  ]);
});

test("a search is audited once, without the address, request ID or user ID that was typed", async () => {
  const email = uniqueEmail();
  const { requestId } = await system.request(email, { externalId: "customer-771" });
  const [{ id }] = await system.story(requestId);
  for (const q of [email, email, requestId, "customer-771", email.slice(0, 12)])
    await people.viewer.send("POST", "search", { q });
  const { body, text } = await people.admin.send("GET", "audit?action=search");
  expect(body.entries.map(({ target }) => target)).toEqual([
    null,
    `user:${id}`,
    `verification:${id}`,
    `address:${id}`,
  ]);
  for (const typed of [email.slice(0, 12), requestId, "customer-771"])
    expect(text + system.logs.join()).not.toContain(typed);
});

test("removing a person, or lowering their role, holds from their next call", async () => {
  const person = await signedIn(system, url, "admin");
  await people.admin.send("PATCH", "staff", { email: person.email, role: "viewer" });
  expect((await person.send("GET", "staff")).status).toBe(403);
  await people.admin.send("DELETE", "staff", { email: person.email });
  expect(await person.isSignedIn()).toBe(false);
  expect((await people.admin.send("DELETE", "staff", { email: people.admin.email })).status).toBe(422);
});
