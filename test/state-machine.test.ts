import * as fc from "fast-check";
import { expect, test } from "vitest";
import { claimMail } from "../lib/deliveries/claim.ts";
import { recordOutcomes } from "../lib/deliveries/record-outcome.ts";
import { sweepDeadLeases } from "../lib/deliveries/sweep.ts";
import { expireDue } from "../lib/verifications/expire.ts";
import { deriveProofs } from "../lib/verifications/proofs.ts";
import { NO_BUDGETS, systemForTest } from "./support/system.ts";
import { Model } from "./support/verification-model.ts";

const OUTCOMES = {
  sent: { kind: "sent" },
  retry: { kind: "retry", reason: "deferred" },
  uncertain: { kind: "uncertain", reason: "no_reply" },
  failed: { kind: "failed", reason: "message_refused" },
};

/** Each step acts on the model and on the product, and compares their answers. The test plays the worker. */
function stepsOver(system, model) {
  const { runtime, sql } = system;
  const tries = [];

  async function compareAdded(expected, actual) {
    expect(actual.outcome).toBe(expected.outcome);
    if (!expected.attempt) return;
    if (expected.attempt.requestId) return expect(actual.requestId).toBe(expected.attempt.requestId);
    const [{ id, seed }] = await sql(
      "select id, replace(seed::text, '-', '') as seed from postproof.verification_attempts where request_id = $1",
      [actual.requestId],
    );
    const proofs = deriveProofs(runtime.settings.POSTPROOF_SECRET[0], seed);
    Object.assign(expected.attempt, { id, requestId: actual.requestId, ...proofs });
  }

  async function confirm(attempt, proof) {
    const { outcome, reason } = await system.confirm(proof);
    expect(reason ?? outcome).toBe(model.confirm(attempt));
    const notice = model.attempts.find(({ id }) => !id);
    if (notice)
      [{ id: notice.id }] = await sql(
        "select id from postproof.verification_attempts order by created_at desc limit 1",
      );
  }

  // Nobody holds a notice's request ID.
  const onAttempt = (act) => (back) => {
    const asked = model.attempts.filter(({ requestId }) => requestId);
    return asked.length > 0 && act(asked.at(-1 - (back % asked.length)));
  };

  async function claim() {
    await sql("update postproof_queue.job set start_after = now()");
    const { claims } = await claimMail(runtime, {
      app: "default",
      route: "default",
      free: 100,
      background: 100,
    });
    const expected = model.claim();
    expect(claims.map(({ id }) => id).sort()).toEqual(expected.map(({ id }) => id).sort());
    for (const attempt of expected) {
      tries.push({ attempt, lease: attempt.lease, claim: claims.find(({ id }) => id === attempt.id) });
    }
  }

  async function finish(back, kind) {
    if (tries.length === 0) return;
    const { attempt, lease, claim } = tries.at(-1 - (back % tries.length));
    const [result] = await recordOutcomes(runtime, [{ claim, outcome: OUTCOMES[kind] }]);
    expect(result).toBe(model.finish(attempt, lease, kind));
  }

  return {
    claim,
    finish,
    async tryMail(kind, times) {
      for (let time = 0; time < times; time++) await claim().then(() => finish(0, kind));
    },
    async request(user, email, key, purpose) {
      const actual = await system.request(email, { externalId: user, idempotencyKey: key, purpose });
      await compareAdded(model.request(user, email, key, purpose), actual);
    },
    async prove(email, purpose) {
      await this.request("1", email, undefined, purpose);
      await this.useLink(0);
    },
    resend: onAttempt(async (one) => compareAdded(model.resend(one), await system.resend(one.requestId))),
    cancel: onAttempt(async (one) =>
      expect((await system.cancel(one.requestId)).outcome).toBe(model.cancel(one)),
    ),
    status: onAttempt(async (one) =>
      expect((await system.status(one.requestId)).status).toBe(model.status(one)),
    ),
    useLink: onAttempt((one) => confirm(one, { token: one.token })),
    useCode: onAttempt((one) => {
      const first = model.attempts.find(({ verification }) => verification === one.verification);
      return confirm(one, {
        requestId: (model.countsWith(one, first) ? first : one).requestId,
        code: one.code,
      });
    }),
    async loseWorkers() {
      await sql(
        "update postproof.email_outbox set lease_until = now() - interval '1 s' where lease_owner is not null",
      );
      await sweepDeadLeases(runtime);
      model.loseWorkers();
    },
    async pass(minutes) {
      await sql(
        `update postproof.verification_attempts
         set created_at = created_at - $1::interval, expires_at = expires_at - $1::interval`,
        [`${minutes} minutes`],
      );
      model.pass(minutes);
    },
    markExpiry: () => expireDue(runtime).then(() => model.markExpiry()),
  };
}

const oneOf = fc.constantFrom;
const back = oneOf(0, 0, 0, 1, 1, 2, 3);
const outcome = oneOf(...Object.keys(OUTCOMES));
const step = (weight, name, ...values) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...values) });
const steps = fc.array(
  fc.oneof(
    step(
      4,
      "request",
      oneOf("1", "1", "2"),
      oneOf("a@example.test", "a@example.test", "b@example.test"),
      oneOf(undefined, undefined, "k"),
      oneOf("signup", "change", "reverify"),
    ),
    step(2, "prove", oneOf("a@example.test", "b@example.test"), oneOf("signup", "change")),
    step(3, "resend", back),
    step(1, "cancel", back),
    step(2, "status", back),
    step(1, "useLink", back),
    step(1, "useCode", back),
    step(3, "claim"),
    step(3, "finish", back, outcome),
    step(3, "tryMail", outcome, oneOf(1, 1, 3)),
    step(1, "loseWorkers"),
    // No sum of these comes within a minute of a limit, so the time that the test itself takes is of no account.
    step(3, "pass", oneOf(19, 19, 293, 10_141)),
    step(2, "markExpiry"),
  ),
  { maxLength: 40, size: "max" },
);

// Chance seldom takes all these steps in order: a reverify and a notice, each of which runs out.
const A_LIFE = [
  ["prove", "a@example.test", "signup"],
  ["request", "1", "a@example.test", undefined, "reverify"],
  ["tryMail", "sent", 1],
  ["pass", 19],
  ["markExpiry"],
  ["prove", "b@example.test", "change"],
  ["resend", 1],
  ["tryMail", "sent", 1],
  ["pass", 10_141],
  ["markExpiry"],
];

test.each(["keep", "supersede"])(
  "PostgreSQL follows the model through any steps, with resends that %s",
  async (policy) => {
    const system = await systemForTest({ POSTPROOF_RESEND_POLICY: policy, ...NO_BUDGETS }, { worker: false });
    const reached = new Set();

    async function followsModel(script) {
      await system.sql("delete from postproof.users");
      await system.sql("delete from postproof_queue.job");
      const model = new Model(policy);
      const act = stepsOver(system, model);
      for (const [name, ...values] of script) {
        await act[name](...values);
        const stored = await system.sql(
          `select a.id, a.status, v.state, o.lease_owner is not null as leased, u.verified_email as proven
         from postproof.verification_attempts a join postproof.verifications v on v.id = a.verification_id
         join postproof.email_outbox o on o.aggregate_id = a.id join postproof.users u on u.id = a.user_id`,
        );
        const expected = model.attempts.map(
          ({ id, status, lease, verification: { state, user, purpose } }) => {
            reached.add(status).add(state).add(purpose);
            return {
              id,
              status,
              state,
              leased: Boolean(lease),
              proven: model.provenAddresses.get(user) ?? null,
            };
          },
        );
        expect(new Set(stored)).toEqual(new Set(expected));
      }
    }

    await fc.assert(fc.asyncProperty(steps, followsModel), { seed: 1, numRuns: 40, examples: [[A_LIFE]] });
    // All seven states of an attempt, all five of a verification, and the three purposes.
    expect([...reached]).toHaveLength(15);
  },
);
