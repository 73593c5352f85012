import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createOperations } from "../lib/operations.ts";
import { stranger } from "./support/callers.ts";
import { otherConnection } from "./support/database.ts";
import { systemForFile } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const LIMIT = 3;

const system = await systemForFile({
  POSTPROOF_TRUSTED_PROXIES: "1",
  POSTPROOF_LIMIT_CONFIRM_PER_IP: `${LIMIT}/1h`,
  POSTPROOF_LIMIT_CODE_PER_ADDRESS: "1/1h",
});
const runtime = { ...system.runtime };
const { url } = await addWeb({ ...system, runtime });

/** The next call meets a process that has seen no IP address. */
const restart = () => Object.assign(runtime, { operations: createOperations(system.runtime) });

const hex = (bytes) => randomBytes(bytes).toString("hex");
const CONFIRM = "/api/v1/verifications/confirm";

function newNetwork() {
  const ip = `2001:db8:${hex(2)}:${hex(2)}::1`;
  return async (path, body = "", headers = {}) => {
    const response = await fetch(url + path, {
      method: "POST",
      redirect: "manual",
      headers: { "x-forwarded-for": ip, ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    await response.body?.cancel();
    return { status: response.status };
  };
}

const CALLS = {
  "a made-up token": [400, CONFIRM, { token: hex(20) }],
  "a made-up request ID": [400, CONFIRM, { request_id: `req_${hex(16)}`, code: "123456" }],
  "no JSON": [400, CONFIRM, "{"],
  "no proof": [422, CONFIRM, {}],
  "a wrong key": [401, CONFIRM, { token: hex(20) }, { authorization: "Bearer wrong" }],
  "a link's form": [400, `/v/${hex(20)}`],
  "a code's form": [404, `/r/req_${hex(16)}`, "code=123456"],
  "a form from elsewhere": [403, `/v/${hex(20)}`, "", { "sec-fetch-site": "cross-site" }],
  "a wrong address": [404, `/r/req_${hex(16)}`, "intent=correct"],
};

test("each call is counted once, whatever it is and whichever process it meets", async () => {
  const step = fc.record({ name: fc.constantFrom(...Object.keys(CALLS)), restarts: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: LIMIT + 2, maxLength: LIMIT + 2 }), async (steps) => {
      const post = newNetwork();
      for (const [index, { name, restarts }] of steps.entries()) {
        const [usual, ...call] = CALLS[name];
        if (restarts) restart();
        expect((await post(...call)).status).toBe(index < LIMIT ? usual : 429);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("racing calls of one IP address, in several processes, pass only up to the limit", async () => {
  const processes = Array.from({ length: 4 }, () => createOperations(system.runtime));
  const caller = stranger({ ipDigest: hex(16) });
  const results = await Promise.all(
    [...processes, ...processes, ...processes].map(({ confirm }) => confirm({ token: hex(20), caller })),
  );
  expect(results.filter(({ outcome }) => outcome === "rejected")).toHaveLength(LIMIT);
  expect(results.filter(({ budget }) => budget === "confirm_per_ip")).toHaveLength(12 - LIMIT);
});

test("a refused call spends no link, and support finds its refusal once", async () => {
  const { token, email } = await system.mailed();
  const post = newNetwork();
  for (let call = 0; call < LIMIT; call++) await post(CONFIRM, "{");
  restart();
  expect(await post(`/v/${token}`)).toMatchObject({ status: 429 });
  const refusals = await system.sql(
    `select r.detail from postproof.refusals r join postproof.verifications v on v.id = r.verification_id
     where v.email = $1`,
    [email],
  );
  expect(refusals).toEqual([{ detail: "confirm_per_ip" }]);
  expect(await newNetwork()(CONFIRM, { token })).toMatchObject({ status: 200 });
});

test("a first call that finds the codes spent is counted, and told in the history, once", async () => {
  const { requestId, code } = await system.mailed();
  const guess = { request_id: requestId, code: code === "000000" ? "000001" : "000000" };
  await newNetwork()(CONFIRM, guess);
  const post = newNetwork();
  expect(await post(CONFIRM, guess)).toMatchObject({ status: 429 });
  const [{ events }] = await system.story(requestId);
  expect(events.filter(({ reason }) => reason === "code_budget_spent")).toHaveLength(1);
  const statuses = [];
  for (let call = 0; call < LIMIT; call++) statuses.push((await post(CONFIRM, "{")).status);
  expect(statuses).toEqual([400, 400, 429]);
});

const USED = "select (windows[1]).used from postproof.budgets where subject = $1";

test("a first call is counted while its user is still locked", async () => {
  const { token, email } = await system.mailed();
  const holder = await otherConnection(system);
  await holder.query("begin");
  await holder.query(
    `select from postproof.users u join postproof.verifications v on v.user_id = u.id
     where v.email = $1 for update of u`,
    [email],
  );
  const caller = stranger({ ipDigest: hex(16) });
  const result = runtime.operations.confirm({ token, caller });
  await expect.poll(() => system.sql(USED, [caller.ipDigest]), { timeout: 3000 }).toEqual([{ used: 1 }]);
  await holder.query("rollback");
  expect(await result).toMatchObject({ outcome: "verified" });
  expect(await system.sql(USED, [caller.ipDigest])).toEqual([{ used: 1 }]);
});

test("a first call whose budget is locked holds up nobody else with its request ID", async () => {
  const { requestId, code } = await system.mailed();
  const caller = stranger({ ipDigest: hex(16) });
  await runtime.operations.admit("confirm_per_ip", caller);
  const holder = await otherConnection(system);
  await holder.query("begin");
  await holder.query(`${USED} for update`, [caller.ipDigest]);
  const held = runtime.operations.confirm({ requestId, code: "no code", caller });
  held.catch(() => {});
  const own = runtime.operations.confirm({ requestId, code, caller: stranger({ ipDigest: hex(16) }) });
  expect(await own).toMatchObject({ outcome: "verified" });
  await holder.query("rollback");
  expect(await held).toMatchObject({ reason: "malformed" });
  expect(await system.sql(USED, [caller.ipDigest])).toEqual([{ used: 2 }]);
});

test("a double click from a new IP address rolls back no set", async () => {
  const { db } = system.runtime;
  const transaction = vi.fn(db.transaction);
  const { confirm } = createOperations({ ...system.runtime, db: { ...db, transaction } });
  for (let person = 0; person < 10; person++) {
    const call = { token: hex(20), caller: stranger({ ipDigest: hex(16) }) };
    await Promise.all([confirm(call), confirm(call)]);
  }
  expect(transaction.mock.settledResults.filter(({ type }) => type === "rejected")).toEqual([]);
});
