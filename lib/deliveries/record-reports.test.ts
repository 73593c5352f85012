import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stranger } from "../../test/support/callers.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { createBatcher } from "../db/batcher.ts";
import { claimMail } from "./claim.ts";
import { recordOutcomes } from "./record-outcome.ts";
import { recordReports } from "./record-reports.ts";

const idle = await systemForFile({}, { worker: false });

const reportTo = ({ runtime }) =>
  createBatcher((set) =>
    recordReports(
      runtime,
      set.map((one) => ({ caller: stranger({ correlationId: "r" }), ...one })),
    ),
  );
const report = reportTo(idle);
const claimAll = async () =>
  (await claimMail(idle.runtime, { app: "default", route: "default", free: 100, background: 100 })).claims;
const end = (claim, outcome) => recordOutcomes(idle.runtime, [{ claim, outcome }]);
const UNCERTAIN = { kind: "uncertain", reason: "no_reply" };
const DELIVERED = { type: "provider.delivered" };
const DEAD = { type: "provider.bounced", reason: "mailbox_unknown" };

async function claimed() {
  const { requestId } = await idle.request(uniqueEmail());
  const [{ id }] = await idle.story(requestId);
  const claim = (await claimAll()).find((one) => one.id === id);
  return { claim, requestId, attemptId: id, state: async () => (await idle.story(requestId))[0] };
}

/** Whether the mail would leave again, once every back-off is over. */
async function isRepeated(attemptId) {
  await idle.sql("update postproof_queue.job set start_after = now() - interval '1 second'");
  return (await claimAll()).some((claim) => claim.id === attemptId);
}

test("an uncertain send is repeated, unless a report settles it", async () => {
  const [unheard, heard] = [await claimed(), await claimed()];
  await end(unheard.claim, UNCERTAIN);
  expect(await isRepeated(unheard.attemptId)).toBe(true);

  await end(heard.claim, UNCERTAIN);
  await report({ type: "provider.accepted", attemptId: heard.attemptId });
  expect(await isRepeated(heard.attemptId)).toBe(false);
  expect(await heard.state()).toMatchObject({
    status: "sent",
    outbox: { tries: 1, sent_at: expect.any(String) },
  });
});

test("a report that comes while the try still hangs settles it too", async () => {
  const { claim, attemptId, state } = await claimed();
  await report({ ...DELIVERED, attemptId });
  expect(await end(claim, UNCERTAIN)).toEqual(["recorded"]);
  expect(await isRepeated(attemptId)).toBe(false);
  expect(await state()).toMatchObject({ status: "sent", outbox: { sent_at: expect.any(String) } });
});

test("a late report settles an unknown outcome, and does not revive its link", async () => {
  const { claim, attemptId, state } = await claimed();
  await idle.sql("update postproof.email_outbox set last_try = true where aggregate_id = $1", [attemptId]);
  await end(claim, UNCERTAIN);
  const before = await state();
  expect(before.reason).toBe("outcome_unknown");
  await report({ ...DELIVERED, attemptId });
  expect(await state()).toMatchObject({ status: "sent", expires_at: before.expires_at });
});

test("a report about mail that was never tried is ignored", async () => {
  const [{ id }] = await idle.story((await idle.request(uniqueEmail())).requestId);
  expect(await report({ ...DELIVERED, attemptId: id })).toBe("ignored");
  expect(await isRepeated(id)).toBe(true);
});

test("in any order and with any repeats, reports end alike and confirm nothing", async () => {
  const kinds = [
    { type: "provider.accepted" },
    { type: "provider.deferred" },
    DELIVERED,
    DEAD,
    { type: "provider.complained" },
  ];
  const rounds = fc.array(fc.array(fc.constantFrom(...kinds), { minLength: 1, maxLength: 3 }), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.asyncProperty(
    rounds,
    fc.nat(4),
    fc.constantFrom(UNCERTAIN, { kind: "sent" }),
    async (rounds, endsAt, outcome) => {
      const { claim, attemptId, requestId, state } = await claimed();
      for (const [index, round] of rounds.entries()) {
        if (index === endsAt) await end(claim, outcome);
        await Promise.all(round.map((kind) => report({ ...kind, attemptId })));
      }
      if (endsAt >= rounds.length) await end(claim, outcome);

      const { status, events, outbox } = await state();
      const types = events.map(({ type }) => type).filter((type) => type.startsWith("provider."));
      expect(types).toEqual([...new Set(types)]);
      expect(types).toEqual(
        expect.arrayContaining(
          kinds
            .slice(2)
            .filter((kind) => rounds.flat().includes(kind))
            .map(({ type }) => type),
        ),
      );
      expect([status, outbox.sent_at === null]).toEqual([
        rounds.flat().includes(DEAD) ? "failed" : "sent",
        false,
      ]);
      expect(await idle.status(requestId)).toMatchObject({ status: "pending" });
      expect(await isRepeated(attemptId)).toBe(false);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 40 });
});

test("a bounce tells the host app, quotes no secret, and leaves the link working", async () => {
  const { app, system } = await systemWithHostApp();
  const email = uniqueEmail();
  const { requestId } = await system.request(email);
  const { id } = await system.attemptOnce(requestId, { status: "sent" });
  const { link, token, code, messageId } = await system.mailTo(email);
  const detail = `550 5.1.1 ${email.split("@")[0]} <${email}> is unknown; returning ${link} and ${code}.`;
  await reportTo(system)({ ...DEAD, messageId, providerMessageId: `bounce-${email}`, detail });

  expect(await app.event()).toMatchObject({ type: "verification.undeliverable", data: { email } });
  const attempt = await system.attemptOnce(requestId, { id, status: "failed", provider_message_id: null });
  expect(attempt.diagnosis.code).toBe("bounced_later");
  expect(attempt.events.find(({ type }) => type === "provider.bounced").detail).toBe(
    "550 5.1.1 *** <***@example.test> is unknown; returning https://verify.acme.example/v/*** and ***.",
  );
  expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
});

test("the ID in the relay's reply is stored, and finds the attempt", async () => {
  const onData = (stream, _session, done) =>
    stream.resume().on("end", () => done(null, "Ok: queued as 4Xk9mZ1cQz"));
  const system = await systemForTest({}, { relayOptions: { onData } });
  const { requestId } = await system.request(uniqueEmail());
  await system.attemptOnce(requestId, { provider_message_id: "4Xk9mZ1cQz" });
  expect(await reportTo(system)({ ...DELIVERED, providerMessageId: "4Xk9mZ1cQz" })).toBe("recorded");
});
