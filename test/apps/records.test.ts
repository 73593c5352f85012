import { expect, test } from "vitest";
import { parseAddress } from "../../lib/base/address.ts";
import { recordReports } from "../../lib/deliveries/record-reports.ts";
import { findAttempts } from "../../lib/history/attempts.ts";
import { runPurge } from "../../lib/retention/purge.ts";
import { PURGES } from "../../lib/retention/purges.ts";
import { asBlog, BLOG, withoutBlog } from "../support/apps.ts";
import { WINDOWS } from "../support/budgets.ts";
import { hostApp, stranger } from "../support/callers.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../support/system.ts";

const system = await systemForFile({
  ...BLOG,
  POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "1/1h",
  POSTPROOF_LIMIT_MAIL_PER_INBOX: "3/1h",
  BLOG__POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "2/1h",
  BLOG__POSTPROOF_LIMIT_CODE_PER_ADDRESS: "1/1m",
});
const { operations } = system.runtime;

test("the same user ID and idempotency key in two apps are two people", async () => {
  const asked = { externalId: "42", idempotencyKey: "signup" };
  const [shop, blog] = [await system.mailed(asked), await system.mailed(asBlog(asked))];
  for (const { token } of [shop, blog]) {
    expect(await system.confirm({ token, caller: stranger() })).toMatchObject({ outcome: "verified" });
  }
  await operations.eraseUser({ caller: hostApp(), externalId: "42" });
  expect(await operations.readUser({ caller: hostApp(), externalId: "42" })).toBeUndefined();
  expect(await operations.readUser(asBlog({ externalId: "42" }))).toMatchObject({ email: blog.email });
});

test("a code, a proven address and its notice count in their own app alone", async () => {
  const externalId = "43";
  const first = await system.mailed(asBlog({ externalId }));
  const ofShop = await system.request(first.email, { externalId });
  const { code } = first;
  for (const by of [
    { externalId },
    { address: parseAddress(first.email) },
    { requestId: ofShop.requestId },
  ]) {
    expect(await system.confirm({ ...by, code })).toMatchObject({ reason: "wrong_code" });
  }
  expect(await system.confirm(asBlog({ externalId, code }))).toMatchObject({ outcome: "verified" });
  expect(await operations.request({ caller: hostApp(), externalId, purpose: "reverify" })).toEqual({
    outcome: "no_proven_address",
  });

  await system.attemptOnce(ofShop.requestId, { status: "sent" });
  const change = asBlog({ externalId, purpose: "change" });
  const { token } = await system.mailed(change);
  await system.confirm({ token, caller: stranger() });
  expect(String((await system.mailTo(first.email, 3)).raw)).toSatisfy(
    (notice) => notice.includes("Oak Blog") && !/acme/i.test(notice.replace(/^Message-ID:.*/im, "")),
  );
  expect(await system.story(ofShop.requestId)).toMatchObject([{ status: "sent" }]);
  const reference = { by: "correlationId", value: change.caller.correlationId };
  expect(await findAttempts(system.runtime, change.caller, reference)).toMatchObject({
    attempts: [{ purpose: "change" }, { purpose: "notice" }],
  });
});

test("the spellings of an inbox share a budget within an app, and not beyond it", async () => {
  const outcomes = [];
  for (const [tag, more] of [{}, {}, {}, {}, asBlog()].entries()) {
    outcomes.push((await system.request(`jo+${tag}@example.test`, more)).outcome);
  }
  expect(outcomes).toEqual(["accepted", "accepted", "accepted", "rate_limited", "accepted"]);
});

test("an address has each app's own budget", async () => {
  const email = uniqueEmail();
  const outcomes = [];
  for (const more of [{}, {}, asBlog(), asBlog(), asBlog()]) {
    outcomes.push((await system.request(email, more)).outcome);
  }
  expect(outcomes).toEqual(["accepted", "rate_limited", "accepted", "accepted", "rate_limited"]);
});

test("a guess without a key counts under the limits of the app that it finds, and leaves no other row", async () => {
  await system.sql("delete from postproof.budgets");
  const { requestId, code } = await system.mailed(asBlog());
  const guess = () =>
    system.confirm({ requestId, code: code === "000000" ? "000001" : "000000", caller: stranger() });
  expect([await guess(), await guess()]).toMatchObject([
    { reason: "wrong_code" },
    { outcome: "rate_limited" },
  ]);
  expect(await system.sql(`select seconds, used from ${WINDOWS} where kind = 'code_per_address'`)).toEqual([
    { seconds: 60, used: 1 },
  ]);
});

test("a complaint suppresses an address for the app whose mail it was about", async () => {
  const { email, attemptId } = await system.mailed(asBlog());
  const report = { type: "provider.complained", attemptId, recipient: email, caller: stranger() };
  expect(await recordReports(system.runtime, [report])).toEqual(["recorded"]);
  await operations.eraseUser({ caller: hostApp(), address: parseAddress(email) });
  const [shop, blog] = [await system.request(email), await system.request(email, asBlog())];
  await system.attemptOnce(shop.requestId, { status: "sent" });
  await system.attemptOnce(blog.requestId, { status: "failed", reason: "suppressed" }, "blog");
});

test("each app is purged by its own retention, and only by a process that knows it", async () => {
  const system = await systemForTest(
    { ...BLOG, POSTPROOF_RETENTION_DAYS: "5", BLOG__POSTPROOF_RETENTION_DAYS: "50" },
    { worker: false },
  );
  for (const { caller } of [{ caller: hostApp() }, asBlog()]) {
    const { requestId } = await system.request(uniqueEmail(), { caller });
    await system.runtime.operations.cancel({ requestId, caller });
    await system.runtime.operations.recordRefusal({ caller, reason: "invalid_input" });
  }
  async function leftAfter(days, runtime, table = "verifications") {
    const ago = `now() - interval '${days} days'`;
    await system.sql(`delete from postproof.purges; update postproof.refusals set at = ${ago};
      update postproof.verifications set created_at = ${ago}, closed_at = ${ago}`);
    await runPurge(runtime, table, PURGES[table]);
    return (await system.sql(`select app from postproof.${table}`)).map(({ app }) => app);
  }
  for (const table of ["verifications", "refusals"])
    expect(await leftAfter(10, system.runtime, table)).toEqual(["blog"]);
  const unknowing = await system.addRuntime({
    ...withoutBlog(system.environment),
    BLOG__MAIL_FROM: "",
    BLOG__POSTPROOF_RETENTION_DAYS: "",
  });
  expect(await leftAfter(60, unknowing)).toEqual(["blog"]);
  for (const table of ["verifications", "refusals"])
    expect(await leftAfter(60, system.runtime, table)).toEqual([]);
});
