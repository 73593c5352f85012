import { expect, test } from "vitest";
import { BLOG } from "../../../test/support/apps.ts";
import { hostApp, stranger } from "../../../test/support/callers.ts";
import { systemForTest, uniqueEmail } from "../../../test/support/system.ts";
import { parseAddress } from "../../base/address.ts";
import { ipDigestOf } from "../../budgets/ip-digest.ts";
import { readAbuse } from "./abuse.ts";
import { SAMPLE_SIZE } from "./latest.ts";
import { readOverview } from "./overview.ts";

test("the abuse view counts each call and each dead link once", async () => {
  const system = await systemForTest({ POSTPROOF_LIMIT_REQUEST_PER_IP: "7/10m" });
  const { operations, counters } = system.runtime;
  const [email, caller] = ["jo@busy.test", stranger({ ipDigest: "office" })];
  for (let call = 0; call < 10; call++) {
    if (!(await operations.admit("request_per_ip", caller, () => ({ email }))))
      await operations.request({ caller, address: parseAddress(email) });
  }
  const { token } = await system.mailed();
  await operations.openLink({ token, caller: stranger() });
  await system.confirm({ token });
  for (let visit = 0; visit < 3; visit++) await operations.openLink({ token, caller: stranger() });
  await counters.flush();

  const { callers, domains, bad_tokens } = await readAbuse(system.runtime, "1h");
  expect(callers).toMatchObject([{ calls: 5, refused: 5 }]);
  expect(domains[0]).toMatchObject({ name: "busy.test", calls: 5, refused: 5 });
  expect(bad_tokens.reduce((sum, { dead }) => sum + dead, 0)).toBe(3);
});

test("the overview counts each verification once at each stage, and remembers a delay and a failure", async () => {
  const system = await systemForTest();
  const change = { purpose: "change", externalId: "7" };
  const [resent, byCode] = [await system.mailed(), await system.mailed(change), await system.mailed()];
  await system.attemptOnce((await system.resend(resent.requestId)).requestId, { status: "sent" });
  for (const { token } of system.mailsTo(resent.email))
    await system.runtime.operations.openLink({ token, caller: stranger() });
  await system.confirm({ requestId: byCode.requestId, code: byCode.code });
  system.relay.setFault("jo@dead.test", { kind: "reject" });
  const { requestId } = await system.request("jo@dead.test");
  await system.attemptOnce(requestId, { status: "failed" });
  await system.confirm({ requestId, code: "123" });
  await system.runtime.operations.cancel({ requestId, caller: stranger() });
  system.relay.setFault("jo@slow.test", { kind: "defer", times: 1 });
  await system.attemptOnce((await system.request("jo@slow.test")).requestId, { status: "sent" });

  const { funnel, domains } = await readOverview(system.runtime, "1h");
  const rows = (stages) => stages.map((row) => Object.values(row).join(" "));
  expect(rows(funnel.purposes)).toEqual(["signup 4 3 1 0", "change 1 1 1 1"]);
  expect(rows(funnel.domains)).toEqual(["example.test 3 3 2 1", "dead.test 1 0 0 0", "slow.test 1 1 0 0"]);
  expect(domains).toMatchObject([
    { domain: "dead.test", failed: 1 },
    { domain: "slow.test", delayed: 1 },
  ]);
});

test("the figures of one app are its own", async () => {
  const system = await systemForTest(BLOG, { worker: false });
  const { operations, counters, settings } = system.runtime;
  for (const app of ["blog", "default", "default"]) {
    const caller = stranger({ app, ipDigest: ipDigestOf(settings, app, "192.0.2.1") });
    await operations.admit("request_per_ip", caller, () => ({}));
    await system.request(uniqueEmail(), { caller });
    await system.confirm({ token: "made up", caller });
  }
  await counters.flush();
  async function figuresOf(only) {
    const { mail, queue } = await readOverview(system.runtime, "1h", only);
    const { callers, bad_tokens } = await readAbuse(system.runtime, "1h", only);
    const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);
    return [sum(mail, "requested"), queue.depth, sum(callers, "calls"), sum(bad_tokens, "made_up")];
  }
  // A request and a confirmation are two calls.
  expect(await figuresOf(["blog"])).toEqual([1, 1, 2, 1]);
  expect(await figuresOf(["default"])).toEqual([2, 2, 4, 2]);
  expect(await figuresOf(undefined)).toEqual([3, 3, 6, 3]);
});

test("a quiet app keeps its rankings beside a busy one, and each says what it covers", async () => {
  const system = await systemForTest(BLOG, { worker: false });
  const caller = hostApp({ app: "blog" });
  const { requestId } = await system.request("jo@quiet.test", { caller });
  await system.runtime.operations.resend({ requestId, caller });
  await system.request("jo@busy.test");
  await system.sql(`
    insert into postproof.refusals (correlation_id, reason, domain, app) values ('1', 'rate_limited', 'quiet.test', 'blog');
    insert into postproof.refusals (correlation_id, reason) select n, 'rate_limited' from generate_series(1, ${SAMPLE_SIZE}) n;
    insert into postproof.verification_attempts
      (id, verification_id, user_id, attempt_number, request_id, correlation_id, token_digest, status, expires_at)
    select gen_random_uuid(), id, user_id, n + 1, 'req_' || md5(n::text), n, gen_random_uuid(), 'expired', now()
    from postproof.verifications, generate_series(1, ${SAMPLE_SIZE}) n where domain = 'busy.test'`);

  const { funnel, mail_sample } = await readOverview(system.runtime, "1h", ["blog"]);
  expect(funnel.domains).toMatchObject([{ name: "quiet.test", requested: 1 }]);
  expect(mail_sample).toEqual({ count: 2, since: null });
  expect((await readAbuse(system.runtime, "1h", ["blog"])).domains).toMatchObject([{ calls: 2, refused: 1 }]);
  const cut = { count: SAMPLE_SIZE, since: expect.any(String) };
  expect(await readAbuse(system.runtime, "1h")).toMatchObject({ mail_sample: cut, refusal_sample: cut });
});
