import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createKey, listKeys } from "../../lib/api-keys/keys.ts";
import { BLOG } from "../support/apps.ts";
import { hostApp } from "../support/callers.ts";
import { signedIn } from "../support/console.ts";
import { routesUnder } from "../support/routes.ts";
import { systemForFile } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const system = await systemForFile(BLOG);
const { db } = system.runtime;
const { url } = await addWeb(system);
const [limited, whole] = [
  await signedIn(system, url, "admin", ["default"]),
  await signedIn(system, url, "admin"),
];

const [correlationId, externalId] = [randomUUID(), randomUUID()];
const { requestId, attemptId, email } = await system.mailed({
  caller: hostApp({ app: "blog", correlationId }),
  externalId,
});
await createKey(db, "the blog's key", { app: "blog" });
const keyOfBlog = async () => (await listKeys(db)).filter(({ app }) => app === "blog");
const [{ id }] = await keyOfBlog();
const state = async () => [await system.story(requestId, "blog"), await keyOfBlog()];
const [[{ verification_id }]] = await state();

const FIELDS = {
  attempt_id: attemptId,
  id,
  reason: "asked",
  range: "1h",
  name: "wider",
  email,
  role: "viewer",
  language: "en",
  purpose: "signup",
  method: "both",
  token: "x",
  password: "x",
};
const VARIANTS = [
  {},
  { app: "blog" },
  ...[attemptId, requestId, correlationId, externalId, email].map((q) => ({ q })),
];
const TELLTALE = new RegExp(
  [verification_id, "the blog's key", "Oak Blog", "blog.example", requestId.slice(0, 12)].join("|"),
);

/** Sends all the fields, and then again without those that the call says it does not take. */
async function answersTo(browser, { method, path }) {
  const send = (fields) =>
    browser.send(method, method === "GET" ? `${path}?${new URLSearchParams(fields)}` : path, fields);
  const answers = [];
  for (const variant of VARIANTS) {
    const fields = { ...FIELDS, ...variant };
    const first = await send(fields);
    for (const { field } of first.body.errors ?? []) delete fields[field];
    const second = await send(fields);
    expect(second.body.errors, "give FIELDS what this call needs").toBeUndefined();
    answers.push(first.text, second.text);
  }
  return answers.join("\n");
}

// Signing in and out is no app's.
const calls = (await routesUnder("app/admin/api"))
  .map(({ method, file }) => ({ method, path: file.replace(/^app|\/route\.ts$/g, "") }))
  .filter(({ path }) => !path.includes("/auth/"));

test.each(calls)("$method $path neither shows nor changes an app to staff who lack it", async (call) => {
  const before = await state();
  expect(await answersTo(limited, call)).not.toMatch(TELLTALE);
  expect(await state()).toEqual(before);
});

test("the same tries do reach that app for staff who have it", async () => {
  for (const [method, path] of [
    ["GET", "story"],
    ["POST", "search"],
    ["POST", "export"],
    ["GET", "keys"],
    ["GET", "apps"],
    ["GET", "apps/mail"],
    ["GET", "apps/preview"],
  ]) {
    expect(await answersTo(whole, { method, path }), path).toMatch(TELLTALE);
  }
  for (const [method, path] of [
    ["POST", "actions/cancel"],
    ["DELETE", "keys"],
  ]) {
    const before = await state();
    await answersTo(whole, { method, path });
    expect(await state(), path).not.toEqual(before);
  }
});
