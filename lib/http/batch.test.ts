import { expect, test } from "vitest";
import { systemForFile, uniqueEmail } from "../../test/support/system.ts";
import { addWeb } from "../../test/support/web.ts";
import { batchResults } from "../contract/batch.ts";

const system = await systemForFile({}, { worker: false });
const { api } = await addWeb(system);

async function batch(items) {
  const { status, body } = await api("POST", "/verifications/batch", { items });
  expect(status).toBe(200);
  return batchResults.parse(body).results;
}
const codesOf = (results) => results.map((result) => result.code ?? result.status);
const times = (count, value) => Array(count).fill(value);

test("each item has its own result, in order", async () => {
  const [email, key] = [uniqueEmail(), crypto.randomUUID()];
  const single = await api("POST", "/verifications", { email }, { headers: { "idempotency-key": key } });
  const results = await batch([
    { email: uniqueEmail(), idempotency_key: null },
    { email: "no at sign" },
    { email, idempotency_key: key },
    { email, idempotency_key: key, method: "code" },
    { email, userID: 1 },
    { email, idempotency_key: 5 },
    { email, redirect_url: "https://elsewhere.example/" },
    null,
    [],
  ]);
  expect(codesOf(results)).toEqual([
    "accepted",
    "invalid_input",
    "accepted",
    "idempotency_key_reused",
    ...times(5, "invalid_input"),
  ]);
  expect(results[2]).toEqual(single.body);
  expect(results.flatMap((result) => result.errors?.[0].field ?? [])).toEqual([
    "email",
    "userID",
    "idempotency_key",
    "redirect_url",
    "body",
    "body",
  ]);
});

test("an Idempotency-Key header makes a repeat of the whole batch add nothing", async () => {
  const body = { items: times(2, { email: uniqueEmail() }) };
  const send = () =>
    api("POST", "/verifications/batch", body, { headers: { "idempotency-key": "import-7" } });
  const { results } = (await send()).body;
  expect(new Set(results.map((result) => result.request_id)).size).toBe(2);
  expect((await send()).body.results).toEqual(results);
});

test("1,000 items are accepted, and a repeat adds nothing", async () => {
  const items = Array.from({ length: 1000 }, (_, index) => ({
    email: uniqueEmail(),
    user_id: `import-${index}`,
    idempotency_key: "import",
  }));
  const [first, second] = await Promise.all([batch(items), batch(items)]);
  expect(codesOf(first)).toEqual(times(1000, "accepted"));
  expect(second).toEqual(first);
  const last = await api("GET", `/verifications/${first[999].request_id}`);
  expect(last.body).toMatchObject({ email: items[999].email, user_id: "import-999" });
  expect(await system.story(first[999].request_id)).toHaveLength(1);
});

test.each([
  ["one user", () => undefined],
  ["many users", (index) => `sharer-${index}`],
])("1,000 items for one address and %s meet the address's budget", async (_, userIdOf) => {
  const email = uniqueEmail();
  const results = await batch(
    Array.from({ length: 1000 }, (_, index) => ({ email, user_id: userIdOf(index) })),
  );
  expect(codesOf(results).toSorted()).toEqual([...times(5, "accepted"), ...times(995, "rate_limited")]);
  expect(results.findLast((result) => result.code).retry_after_seconds).toBeGreaterThan(800);
  expect((await api("POST", "/verifications", { email })).status).toBe(429);
});

test("one user's items apply in order, up to the limit", async () => {
  const results = await batch(
    Array.from({ length: 1000 }, () => ({ email: uniqueEmail(), user_id: "mover" })),
  );
  expect(codesOf(results)).toEqual([...times(50, "accepted"), ...times(950, "rate_limited")]);
  expect(results[50].detail).toBe("A batch takes 50 items for one user");
  const statuses = await Promise.all(results.slice(0, 50).map((result) => system.status(result.request_id)));
  expect(statuses.map(({ status }) => status)).toEqual([...times(49, "expired"), "pending"]);
});

test("the whole is refused without a key, or where it is no list of at most 1,000", async () => {
  const refusal = async (body, options) => (await api("POST", "/verifications/batch", body, options)).body;
  expect(await refusal({ items: [] }, { key: null })).toMatchObject({ code: "unauthorized" });
  expect(await refusal({})).toMatchObject({ status: 422, detail: "items is required" });
  expect(await refusal({ items: times(1001, {}) })).toMatchObject({
    detail: "items has more than 1000 entries",
  });
  expect(await batch([])).toEqual([]);
});

test("a single request goes before the bulk mail that waits", async () => {
  const email = uniqueEmail();
  await batch(Array.from({ length: 20 }, () => ({ email: uniqueEmail() })));
  await system.sql("delete from postproof_queue.job where priority = 0");
  await api("POST", "/verifications", { email });
  await system.addWorker({ POSTPROOF_SMTP_CONNECTIONS: "1" });
  await system.mailTo(email);
  expect(system.mails[0].to).toEqual([email]);
});

test("an item that meets a fault fails alone, and a batch with no other outcome fails whole", async () => {
  await system.sql("alter table postproof.verifications add check (domain <> 'bad.example.test')");
  const bad = { email: "a@bad.example.test" };
  const results = await batch([{ email: uniqueEmail() }, bad, { email: uniqueEmail() }]);
  expect(codesOf(results)).toEqual(["accepted", "internal_error", "accepted"]);
  expect((await api("POST", "/verifications/batch", { items: [bad] })).status).toBe(500);
});
