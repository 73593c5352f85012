import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseAddress } from "../lib/base/address.ts";
import { purgeVerifications } from "../lib/retention/verifications.ts";
import { createClient } from "../packages/client/src/index.ts";
import { hostApp } from "./support/callers.ts";
import { NO_BUDGETS, systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const system = await systemForFile(NO_BUDGETS);
const { url, apiKey } = await addWeb(system);
const client = createClient({ url, apiKey });
const { operations, db, settings } = system.runtime;
const LONG_AGO = "2019-03-01T09:00:00.000Z";
const importRow = (externalId, email, verifiedAt) =>
  operations.setUser({
    caller: hostApp(),
    externalId,
    address: parseAddress(email),
    verifiedAt,
    onlyIfLater: true,
  });

test("a user is set without mail, outlives the purge, and can be erased", async () => {
  const body = { email: " Fay@Example.TEST ", verified_at: "2019-03-01T10:00:00+01:00" };
  const user = { user_id: "a/1", email: "Fay@example.test", verified_at: LONG_AGO, source: "imported" };
  expect(await client.setUser("a/1", body)).toEqual(user);
  expect(await system.sql("select from postproof.email_outbox")).toEqual([]);

  const { request_id } = await client.request({ user_id: "a/1", email: uniqueEmail() });
  await system.attemptOnce(request_id, { status: "sent" });
  await client.cancel(request_id);
  await system.sql(
    `update postproof.verifications set created_at = '${LONG_AGO}', closed_at = '${LONG_AGO}'`,
  );
  await system.sql(`update postproof.email_outbox set first_try_at = '${LONG_AGO}', sent_at = '${LONG_AGO}'`);
  expect(await db.transaction((tx) => purgeVerifications.batch(tx, settings))).toMatchObject({ removed: 1 });
  expect(await client.user("a/1")).toEqual(user);

  await client.eraseUser("a/1");
  expect(await system.sql("select from postproof.users")).toEqual([]);
});

test("an address that is put back undoes a proof, and ends what is open", async () => {
  const proven = await system.mailed({ externalId: "2" });
  expect(await client.user(2)).toMatchObject({ email: null, source: null });
  await client.confirm({ token: proven.token });
  expect(await client.user(2)).toMatchObject({ email: proven.email, source: "proven" });
  const open = await system.mailed({ externalId: "2" });

  const email = uniqueEmail();
  await client.setUser(2, { email, verified_at: LONG_AGO });
  expect(await client.user(2)).toMatchObject({ email, verified_at: LONG_AGO, source: "imported" });
  expect(await client.status(proven.requestId)).toMatchObject({ status: "verified", current: false });
  await expect(client.confirm({ token: open.token })).rejects.toMatchObject({ code: "invalid_or_expired" });
  await expect(client.resend(open.requestId)).rejects.toMatchObject({ code: "not_resendable" });

  await client.confirm({ token: (await system.mailed({ externalId: "2" })).token });
  expect(await client.user(2)).toMatchObject({ source: "proven" });
});

test("a clock that runs minutes ahead makes no proof of ours", async () => {
  const verified_at = new Date(Date.now() + 300_000).toISOString();
  const user = await client.setUser(3, { email: uniqueEmail(), verified_at });
  expect(user.source).toBe("imported");
  expect(user.verified_at < verified_at).toBe(true);
});

test.each([
  [{}, "email"],
  [{ email: "jo@example.test", verified_at: "01/02/2024" }, "verified_at"],
  [{ email: "jo@example.test", verified_at: "2999-01-01T00:00:00Z" }, "verified_at"],
  [{ email: "jo@example.test", verified_at: "0000-01-01T00:00:00Z" }, "verified_at"],
  [{ email: "jo@example.test", verifiedAt: LONG_AGO }, "verifiedAt"],
])("%j is refused", async (body, field) => {
  await expect(client.setUser(4, body)).rejects.toMatchObject({
    status: 422,
    message: expect.stringContaining(field),
  });
});

test("a row of a file never overwrites a later proof, and then ends nothing", async () => {
  const proven = await system.mailed({ externalId: "5" });
  await client.confirm({ token: proven.token });
  const open = await system.mailed({ externalId: "5" });
  expect((await importRow("5", uniqueEmail(), new Date(LONG_AGO))).outcome).toBe("kept");
  expect((await importRow("5", uniqueEmail())).outcome).toBe("kept");
  expect((await importRow("5", proven.email.toUpperCase(), new Date())).outcome).toBe("unchanged");
  expect(await client.user(5)).toMatchObject({ email: proven.email, source: "proven" });
  expect(await client.status(open.requestId)).toMatchObject({ status: "pending" });
});

test("of any rows for a user the latest stands, and a second run sets nothing", async () => {
  const row = fc.record({
    email: fc.constantFrom("a@example.test", "b@example.test"),
    day: fc.integer({ min: 1, max: 9 }),
  });
  const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 5 }), async (rows) => {
    const id = crypto.randomUUID();
    const run = () =>
      Promise.all(rows.map(({ email, day }) => importRow(id, email, new Date(`2020-01-0${day}`))));
    await run();
    expect((await client.user(id)).email).toBe(rows.toSorted((a, b) => b.day - a.day)[0].email);
    expect((await run()).map(({ outcome }) => outcome)).not.toContain("set");
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});
