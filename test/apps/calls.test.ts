import { randomUUID } from "node:crypto";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createKey, listKeys } from "../../lib/api-keys/keys.ts";
import { openApiDocument } from "../../lib/contract/openapi.ts";
import { SCOPES } from "../../lib/contract/scopes.ts";
import { asBlog, BLOG } from "../support/apps.ts";
import { hostApp } from "../support/callers.ts";
import { runCommand } from "../support/command.ts";
import { signedIn } from "../support/console.ts";
import { NO_BUDGETS, systemForFile, uniqueEmail } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const system = await systemForFile({
  ...NO_BUDGETS,
  ...BLOG,
  POSTPROOF_APPS: "blog,forum",
  POSTPROOF_REDIRECT_ORIGINS: "https://app.acme.example",
  BLOG__POSTPROOF_PUBLIC_REQUESTS: "true",
  BLOG__POSTPROOF_REDIRECT_ORIGINS: "https://blog.example",
  FORUM__MAIL_FROM: "Elm Forum <hi@forum.example>",
  FORUM__PUBLIC_URL: "https://verify.forum.example",
  FORUM__POSTPROOF_PUBLIC_REQUESTS: "true",
});
const { db } = system.runtime;
const { url, api } = await addWeb(system);
const blogKey = await createKey(db, "blog", { app: "blog" });

const calls = Object.entries(openApiDocument(url).paths).flatMap(([path, methods]) =>
  Object.entries(methods)
    .map(([method, call]) => ({ ...call, method: method.toUpperCase(), path: path.replace("/api/v1", "") }))
    .filter(({ security }) => security[0].apiKey),
);

/** Every way to fill a call's path, query and body with `ids`, by the names that the document gives. */
function triesOf({ method, path, parameters, requestBody }, ids) {
  const subsets = ([first, ...rest]) =>
    first ? subsets(rest).flatMap((some) => [some, [first, ...some]]) : [[]];
  const pick = (names) => Object.fromEntries(names.map((name) => [name, ids[name]]));
  const filled = path.replace(/{(\w+)}/g, (_, name) => ids[name] ?? expect.fail(`give this test a ${name}`));
  const inQuery = parameters.filter((one) => one.in === "query" && one.name in ids).map(({ name }) => name);
  const inBody = requestBody
    ? [null, ...subsets(Object.keys(ids)).map(pick).filter(takenBy(requestBody))]
    : [undefined];
  return subsets(inQuery).flatMap((names) =>
    inBody.map((body) => [
      method,
      `${filled}?${new URLSearchParams(pick(names))}`,
      body === null ? { items: [pick(["email", "user_id"])] } : body,
    ]),
  );
}

function takenBy({ content }) {
  const { schema } = content["application/json"];
  const { properties = {} } =
    openApiDocument(url).components.schemas[schema.$ref?.split("/").at(-1)] ?? schema;
  return (body) => Object.keys(body).every((name) => name in properties);
}

/** A person of the blog's, with a live link and a proven address. */
async function blogReader() {
  const [user_id, correlation_id, secret] = [randomUUID(), randomUUID(), randomUUID()];
  const ask = {
    caller: hostApp({ app: "blog", correlationId: correlation_id }),
    externalId: user_id,
    metadata: { secret },
  };
  await system.confirm(asBlog({ token: (await system.mailed(ask)).token }));
  const { email, requestId, token, code, attemptId } = await system.mailed(ask);
  const withoutUser = await system.request(email, asBlog());
  await system.attemptOnce(withoutUser.requestId, { status: "sent" }, "blog");
  const state = async () => [
    await system.story(requestId, "blog"),
    await system.runtime.operations.readUser(asBlog({ externalId: user_id })),
    await system.story(withoutUser.requestId, "blog"),
  ];
  const ids = { request_id: requestId, token, code, email, user_id, correlation_id };
  return { ids, state, attemptId, hidden: [attemptId, secret, (await state())[1].email] };
}

test.each(calls)("$method $path neither reads nor changes another app's records", async (call) => {
  const { ids, state, hidden } = await blogReader();
  const before = await state();
  const answersTo = async (key) => {
    const answers = [];
    for (const one of triesOf(call, ids)) answers.push(await api(...one, { key }));
    return answers;
  };
  const foreign = await answersTo(undefined);
  expect(foreign.map(({ status }) => status).some((status) => status !== 422)).toBe(true);
  expect(hidden.filter((one) => JSON.stringify(foreign).includes(one))).toEqual([]);
  expect(await state()).toEqual(before);

  // The same tries do reach them with the blog's own key, so the checks above could have failed.
  const own = JSON.stringify(await answersTo(blogKey));
  const isSeen = hidden.some((one) => own.includes(one));
  const isChanged = JSON.stringify(await state()) !== JSON.stringify(before);
  const others = await system.sql("select from postproof.verifications where app = 'blog' and email = $1", [
    ids.email,
  ]);
  expect(isSeen || isChanged || others.length > 2).toBe(true);
});

test.each(SCOPES)("a key with the scope %s alone is forbidden every other call", async (scope) => {
  const key = await createKey(db, scope, { scopes: [scope] });
  for (const { method, path, security } of calls) {
    const { status, body } = await api(
      method,
      path.replace(/{\w+}/, "x"),
      method === "GET" ? undefined : {},
      { key },
    );
    expect(status === 403 && body.code === "forbidden", path).toBe(!security[0].apiKey.includes(scope));
  }
  const { status } = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${key}` } });
  expect(status).toBe(scope === "metrics" ? 200 : 403);
});

test("history without verify gives no whole request ID", async () => {
  const { requestId, email } = await system.mailed();
  const searchWith = async (...scopes) => {
    const key = await createKey(db, randomUUID(), { scopes });
    return (await api("POST", "/attempts/search", { email }, { key })).body.attempts;
  };
  expect(await searchWith("history", "verify")).toMatchObject([{ app: "default", request_id: requestId }]);
  expect(await searchWith("history")).toMatchObject([{ request_id: `${requestId.slice(0, 12)}…` }]);
});

test("the command makes a key for an app and scopes, and lists its last use, which is written once", async () => {
  const keys = (...args) => runCommand(["keys", ...args], system.environment);
  expect(await keys("create", "x", "--app", "blgo")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("default, blog, forum"),
  });
  expect(await keys("create", "x", "--scope", "read")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("verify, history"),
  });
  const key = (await keys("create", "eraser", "--app", "Blog", "--scope", "Erase, history")).stdout.trim();
  const lastUse = async () => (await listKeys(db)).find(({ name }) => name === "eraser").lastUsedAt;
  expect(await lastUse()).toBeNull();
  await api("DELETE", "/users/1", undefined, { key });
  await expect.poll(lastUse).not.toBeNull();
  const first = await lastUse();
  await (await system.addRuntime()).operations.findApiKey(key);
  expect((await keys("list")).stdout).toContain(
    `app blog\tscopes history,erase\tlast used ${first.toISOString()}`,
  );
});

test("two apps can each have a key of one name, and the command revokes only the one that is meant", async () => {
  const revoke = (...more) => runCommand(["keys", "revoke", "server", ...more], system.environment);
  for (const app of ["default", "blog"]) await createKey(db, "server", { app });
  await expect(createKey(db, "server", { app: "blog" })).rejects.toThrow("exists");
  expect(await revoke()).toMatchObject({ code: 1, stderr: expect.stringContaining("--app") });
  expect(await revoke("--app", "Blog")).toMatchObject({ code: 0 });
  expect((await listKeys(db)).filter(({ name, revokedAt }) => name === "server" && !revokedAt)).toMatchObject(
    [{ app: "default" }],
  );
});

test("revoking from a stale page spares a newer key of the same name", async () => {
  const admin = await signedIn(system, url, "admin");
  await createKey(db, "rotated");
  const { id } = (await listKeys(db)).find(({ name }) => name === "rotated");
  expect((await admin.send("DELETE", "keys", { id })).status).toBe(200);
  const key = await createKey(db, "rotated");
  expect((await admin.send("DELETE", "keys", { id })).status).toBe(422);
  expect((await api("DELETE", "/users/1", undefined, { key })).status).toBe(200);
});

/** `fetch` cannot set the Host header. */
const atHost = (host, path, body = undefined) =>
  new Promise((resolve, reject) =>
    httpRequest(url + path, { method: body ? "POST" : "GET", headers: { host } }, (answer) =>
      resolve(text(answer)),
    )
      .on("error", reject)
      .end(body && JSON.stringify(body)),
  );

test("a request without a key is for the app that it names, or else for its host's", async () => {
  const ask = (more, key = null) => api("POST", "/verifications", { email: uniqueEmail(), ...more }, { key });
  expect((await ask()).status).toBe(401);
  expect(await system.story((await ask({ app: " Blog" })).body.request_id, "blog")).toHaveLength(1);
  const byHost = JSON.parse(
    await atHost("verify.forum.example", "/api/v1/verifications", { email: uniqueEmail() }),
  );
  expect(await system.story(byHost.request_id, "forum")).toHaveLength(1);
  expect((await ask({ app: "forum" }, blogKey)).body.errors).toMatchObject([{ field: "app" }]);
  expect((await ask({ redirect_url: "https://app.acme.example/" }, blogKey)).status).toBe(422);
  expect((await ask({ app: "blog", redirect_url: "https://blog.example/" }, blogKey)).status).toBe(202);
});

test("pages are the named app's or the host's, and a link or request ID finds its own", async () => {
  const page = (path) => atHost("verify.acme.example", path);
  expect(await page("/")).toContain("· Acme</title>");
  expect(await page("/?app=blog")).toMatch(/· Oak Blog<\/title>.*<form/s);
  expect(await atHost("verify.forum.example", "/")).toMatch(/· Elm Forum<\/title>.*<form/s);
  expect(await atHost("verify.forum.example", "/?app=blgo")).not.toContain("<form");

  const { token, requestId } = await system.mailed(asBlog());
  const live = [await page(`/v/${token}`), await page(`/r/${requestId}`)];
  await system.runtime.operations.cancel(asBlog({ requestId }));
  for (const html of [...live, await page(`/v/${token}`)]) {
    expect(html).toContain("· Oak Blog</title>");
    expect(html).not.toContain("Acme");
  }
  expect(await page(/rel="icon" href="(.*?)"/.exec(live[0])[1])).toMatch(/^<svg/);
});

test("a status can be read from its own app's origins alone", async () => {
  const { requestId } = await system.mailed(asBlog());
  const allowedFor = async (origin) =>
    (
      await api("GET", `/verifications/${requestId}`, undefined, { key: null, headers: { origin } })
    ).headers.get("access-control-allow-origin");
  expect([await allowedFor("https://blog.example"), await allowedFor("https://app.acme.example")]).toEqual([
    "https://blog.example",
    null,
  ]);
});

test("trace finds another app's person with no setting but the database's", async () => {
  const { email } = await system.mailed(asBlog());
  await api("POST", "/verifications", { email, method: "post" }, { key: blogKey });
  const { stdout } = await runCommand(["trace", email], { DATABASE_URL: system.environment.DATABASE_URL });
  expect(stdout).toMatch(/app blog .* verification /);
  expect(stdout).toMatch(/Refused at .* app blog/);
});
