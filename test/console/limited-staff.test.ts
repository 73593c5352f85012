import { expect, test } from "vitest";
import { issueKey } from "../../lib/admin/api-keys.ts";
import { runCommand } from "../support/command.ts";
import { browserAt, PASSWORD, signedIn } from "../support/console.ts";
import { routesUnder } from "../support/routes.ts";
import { systemForFile } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const system = await systemForFile(
  { POSTPROOF_APPS: "blog", BLOG__MAIL_FROM: "hello@blog.test" },
  { worker: false },
);
const { url, api } = await addWeb(system);
const [whole, blog] = [await signedIn(system, url, "admin"), await signedIn(system, url, "admin", ["blog"])];

/** Leaves an attempt, a refusal, a key and audit entries of one app, with `word` in all that can be named. */
async function useApp(app, word) {
  const key = await issueKey(system.runtime.db, [app], { actor: "tests", name: `${word}-key`, app });
  const request = { email: `jo@${word}.test`, user_id: `${word}-user` };
  const options = { key, headers: { "x-correlation-id": `${word}-reference` } };
  while ((await api("POST", "/verifications", request, options)).status === 202);
  const { body } = await whole.send("POST", "search", { q: request.email });
  const [{ id, verification_id }] = body.rows;
  await system.sql(
    "update postproof.verification_attempts set status = 'failed', seed = null, reason = 'gave_up' where id = $1",
    [id],
  );
  await whole.send("GET", `story?attempt_id=${id}`);
  await whole.send("POST", "actions/reset-budgets", { attempt_id: id, reason: `${word} asked` });
  const keyId = (await whole.send("GET", "keys")).body.find(({ name }) => name === `${word}-key`).id;
  const terms = [request.email, request.user_id, `${word}-reference`, `${word}.test`, id, verification_id];
  return { id, keyId, terms: [...terms, `address:${id}`, `user:${id}`] };
}
const [theirs, own] = [await useApp("default", "foreign"), await useApp("blog", "home")];

const READS = ["overview?range=1h", "abuse?range=1h", "audit", "keys"];

test("a limited admin reads all of their own app, and nothing of another", async () => {
  for (const read of [...READS.map((path) => ["GET", path]), ["POST", "search"], ["POST", "export"]]) {
    expect((await whole.send(...read)).text, read[1]).toContain("foreign");
    const { text } = await blog.send(...read);
    expect(text, read[1]).toContain("home");
    expect(text, read[1]).not.toMatch(new RegExp(`foreign|${theirs.id}`));
  }
  for (const [{ terms }, finds] of [
    [own, true],
    [theirs, false],
  ]) {
    for (const q of terms) {
      const { rows, refusals } = (await blog.send("POST", "search", { q })).body;
      expect(rows.length + refusals.length > 0, q).toBe(finds);
    }
  }
  expect((await blog.send("GET", `audit?attempt_id=${theirs.id}`)).body.entries).toEqual([]);
});

test("another app's attempt and key are unknown to every call", async () => {
  expect((await blog.send("GET", `story?attempt_id=${theirs.id}`)).status).toBe(404);
  const actions = await routesUnder("app/admin/api/actions");
  expect(actions.length).toBeGreaterThan(4);
  for (const { file } of actions) {
    const path = file.replace(/^app|\/route\.ts$/g, "");
    expect((await blog.send("POST", path, { attempt_id: theirs.id, reason: "asked" })).status, path).toBe(
      404,
    );
  }
  expect((await blog.send("DELETE", "keys", { id: theirs.keyId })).body.detail).toBe("No key has this ID.");
  expect((await blog.send("POST", "keys", { name: "wider", app: "default" })).status).toBe(422);
  await blog.send("POST", "keys", { name: "second" });
  expect((await blog.send("GET", "keys")).body.at(-1)).toMatchObject({ name: "second", app: "blog" });
  expect((await blog.send("DELETE", "keys", { id: own.keyId })).status).toBe(200);
});

test("a limited admin widens nobody's reach, and takes over no wider account", async () => {
  const both = await signedIn(system, url, "viewer", ["blog", "default"]);
  const [email, role] = ["helper@staff.test", "admin"];
  expect((await blog.send("POST", "staff", { email, role })).status).toBe(200);
  const before = (await whole.send("GET", "staff")).body;

  const tries = [["PATCH", "staff", { email: blog.email, role, limit_to: null }]];
  for (const limit_to of [null, [], ["default"], ["blog", "default"]]) {
    tries.push(["PATCH", "staff", { email, role, limit_to }]);
    tries.push(["POST", "staff", { email: "second@staff.test", role, limit_to }]);
  }
  for (const { email } of [whole, both]) {
    tries.push(["PATCH", "staff", { email, role, limit_to: ["blog"] }]);
    tries.push(["POST", "staff/reset", { email }], ["DELETE", "staff", { email }]);
  }
  for (const call of tries) expect((await blog.send(...call)).status, JSON.stringify(call)).toBe(422);
  expect((await whole.send("GET", "staff")).body).toEqual(before);
  expect((await blog.send("GET", "staff")).body).toMatchObject([
    { email: blog.email, apps: ["blog"] },
    { email, apps: ["blog"] },
  ]);
});

test("the command sets and lifts a limit, which holds from the next call", async () => {
  const staff = (...args) => runCommand(["staff", ...args], system.environment, { input: PASSWORD });
  const [email, browser] = ["jo@staff.test", browserAt(url)];
  const add = (apps) => staff("add", email, "--role", "viewer", "--app", apps, "--password-stdin");
  expect((await add("blgo")).stderr).toContain("default, blog");
  await add(" Blog ");
  await browser.signIn(email);
  const readTheirs = async () => (await browser.send("GET", `story?attempt_id=${theirs.id}`)).status;
  expect(await readTheirs()).toBe(404);
  await staff("change", email, "--all-apps");
  expect(await readTheirs()).toBe(200);
  expect((await whole.send("GET", "audit?action=staff.change_role")).body.entries).toMatchObject([
    { detail: "viewer for blog → viewer" },
  ]);
  expect((await staff("change", whole.email, "--app", "blog")).stderr).toContain("no admin");
});

test("access is not widened while a limited admin may hold the password", async () => {
  const email = "puppet@staff.test";
  const change = (limit_to, role = "viewer") => whole.send("PATCH", "staff", { email, role, limit_to });
  await blog.send("POST", "staff", { email, role: "viewer" });
  expect((await change(["blog"], "support")).status).toBe(200);
  for (const wider of [null, ["default"], ["blog", "default"]]) {
    expect((await change(wider)).body.detail).toContain("Reset their sign-in first");
  }
  for (const admin of [whole, blog]) await admin.send("POST", "staff/reset", { email });
  expect((await change(null)).status).toBe(422);
  await whole.send("POST", "staff/reset", { email });
  expect((await change(null)).status).toBe(200);
});
