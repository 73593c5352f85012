import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const REFUSAL_SLOTS = 50;

const system = await systemForFile({
  POSTPROOF_PUBLIC_REQUESTS: "true",
  POSTPROOF_TRUSTED_PROXIES: "1",
  POSTPROOF_LIMIT_PUBLIC_MAIL: "5/1h",
  POSTPROOF_LIMIT_REQUEST_PER_IP: "100/1s",
  POSTPROOF_LIMIT_CONFIRM_PER_IP: "100/1s",
});
const { url, api } = await addWeb(system);
// The ring of refusals is made small, so that a short flood goes all the way round it.
await system.sql(`alter sequence postproof.refusal_slots maxvalue ${REFUSAL_SLOTS}`);

const hex = (bytes) => randomBytes(bytes).toString("hex");

/** Counters are left out: they have a row for each minute and kind, however much is counted. */
async function rowsByTable() {
  const tables = await system.sql(
    `select tablename as name, query_to_xml(format('select count(*) from %I.%I', schemaname, tablename), false, true, '')::text as xml
     from pg_tables where schemaname like 'postproof%' and tablename not like 'tall%' and tablename <> 'purges'`,
  );
  return Object.fromEntries(tables.map(({ name, xml }) => [name, Number(/<count>(\d+)/.exec(xml)[1])]));
}

test("strangers at ever new addresses, with made-up tokens and with real ones, grow no table", async () => {
  const [email, idempotent] = [uniqueEmail(), { headers: { "idempotency-key": hex(16) }, key: null }];
  const { request_id } = (await api("POST", "/verifications", { email }, idempotent)).body;
  const { token } = await system.mailTo(email);
  await system.attemptOnce(request_id, { status: "sent" });

  async function stranger() {
    const headers = { "x-forwarded-for": `2001:db8:${hex(2)}:${hex(2)}::1` };
    const post = (path, body, more) =>
      api("POST", path, body, { key: null, headers: { ...headers, ...more } });
    const visit = (method, path) => fetch(url + path, { method, headers }).then((page) => page.text());
    await post("/verifications", { email: uniqueEmail() });
    await post("/verifications", { email }, idempotent.headers);
    await post("/verifications", { [hex(8)]: 1 });
    await post(`/verifications/req_${hex(16)}/resend`);
    await post("/verifications/confirm", { token: hex(20) });
    await post("/verifications/confirm", { request_id: `req_${hex(16)}`, code: "123456" });
    await post("/verifications/confirm", { request_id, code: "no code" });
    await visit("GET", `/v/${token}`);
    await visit("POST", `/v/${hex(20)}`);
  }

  async function flood() {
    for (let wave = 0; wave < 8; wave++) await Promise.all(Array.from({ length: 5 }, stranger));
    await expect
      .poll(() => system.sql("select from postproof.budgets where family::text like '%per_ip'"))
      .toEqual([]);
    await expect
      .poll(() => system.sql("select from postproof.verification_attempts where status <> 'sent'"))
      .toEqual([]);
    return rowsByTable();
  }

  const afterOne = await flood();
  expect(afterOne).toMatchObject({ refusals: REFUSAL_SLOTS, verification_attempts: 5, users: 5 });
  expect(await flood()).toEqual(afterOne);
}, 120_000);
