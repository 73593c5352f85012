import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ROUTE_REASONS } from "../../contract/route-reasons.ts";
import { AllowedRate } from "./allowed-rate.ts";
import { Health, SEVERAL } from "./health.ts";

const refusal = (reason, startedAt, who = 0, more = {}) => ({
  outcome: { kind: "retry", reason, ...more },
  startedAt,
  recipient: { addressKey: `person ${who}`, domain: `domain ${who}` },
});

/** The times of the probes of a route that refuses every one. */
function probesUntil(reason, end) {
  const health = new Health();
  for (let who = 0; who < SEVERAL; who++) health.noteRefused(refusal(reason, 0, who), 0);
  const probes = [];
  for (let now = health.rest.probeAt; now < end; now = health.rest.probeAt) {
    probes.push(now);
    health.noteRefused(refusal(reason, now), now);
  }
  return probes;
}

test.each(ROUTE_REASONS)("a route that rests for %s is probed at least every 20 seconds", (reason) => {
  const probes = probesUntil(reason, 3600_000);
  expect(Math.max(...probes.map((at, index) => at - (probes[index - 1] ?? 0)))).toBeLessThanOrEqual(20_001);
});

test("a refused sign-in is tried five times in the first minute, and three times a minute later on", () => {
  const probes = probesUntil("relay_auth", 660_000);
  expect([probes.filter((at) => at < 60_000).length, probes.filter((at) => at >= 600_000).length]).toEqual([
    5, 3,
  ]);
});

test("the wait that a provider asks for is kept, whatever the tries under way then say", () => {
  const health = new Health();
  health.noteRefused(refusal("relay_rate", 0, 0, { retryAfterSeconds: 300 }), 10);
  health.noteRefused(refusal("relay_rate", 0), 20);
  health.noteSent({ startedAt: 5 }, false, 30);
  expect(health.rest).toMatchObject({ since: 10, probeAt: 300_010 });
});

test("one answer that asks for a wait rests the route, though its outcome is unknown", () => {
  const health = new Health();
  health.noteRefused(refusal("no_reply", 0, 0, { kind: "uncertain", retryAfterSeconds: 90 }), 10);
  expect(health.rest).toMatchObject({ probeAt: 90_010 });
});

test.each([
  [true, true, "relay_error"],
  [true, false, undefined],
  [undefined, true, undefined],
])(
  "after several deferrals (of the route: %s; a later route: %s) the rest is %s",
  (mayBeOfRoute, canSpare, reason) => {
    const health = new Health();
    for (let who = 0; who < SEVERAL; who++) {
      expect(health.rest).toBeUndefined();
      health.noteRefused({ ...refusal("deferred", 0, who, { mayBeOfRoute }), canSpare }, 1);
    }
    expect(health.rest?.reason).toBe(reason);
  },
);

test.each([
  ["an unclear refusal", refusal("refusal_unclear", 0), true],
  ["an unclear refusal of a bulk retry", { ...refusal("refusal_unclear", 0), isBulkRetry: true }, false],
  [
    "an unclear refusal that asks for a wait",
    refusal("refusal_unclear", 0, 0, { retryAfterSeconds: 9 }),
    false,
  ],
  ["a refusal about us", refusal("relay_quota", 0), false],
])("whether a resting route takes untried mail after %s", (_, ended, takes) => {
  const health = new Health();
  for (let who = 0; who < SEVERAL; who++) health.noteRefused(refusal("refusal_unclear", 0, who), 0);
  health.noteRefused(ended, 10);
  expect(health.rest.takesUntriedMail).toBe(takes);
});

test.each([
  [true, 50],
  [false, 60],
])("after an unclear refusal (of untried mail: %s) the probe is due at %i", (isUntried, probeAt) => {
  const health = new Health();
  for (let who = 0; who < SEVERAL; who++) health.noteRefused(refusal("refusal_unclear", 0, who), 0);
  health.noteRefused({ ...refusal("refusal_unclear", 5), isUntried }, 10);
  expect(health.rest).toMatchObject({ probeAt, takesUntriedMail: true });
});

test("a mail that alone is refused for our sake neither fails nor rests the route again", () => {
  const health = new Health();
  health.noteRefused(refusal("relay_denied", 0), 1);
  health.noteSent({ startedAt: 1100 }, false, 1101);
  const again = { ...refusal("relay_denied", 2000), firstRefusedAt: 1 };
  expect([health.noteRefused(again, 2001), health.rest]).toEqual([again.outcome, undefined]);
});

test("no fault of the route fails a mail, in whatever words and with whatever tries under way", () => {
  const tries = fc.array(fc.record({ who: fc.nat(5), gap: fc.nat(400), lasts: fc.nat(300) }), {
    maxLength: 60,
  });
  const property = fc.property(
    fc.constantFrom(...ROUTE_REASONS),
    fc.nat(3000),
    tries,
    (reason, faultAt, tries) => {
      const health = new Health();
      const firstRefusedAt = new Map();
      let clock = 0;
      const timed = tries.map(({ who, gap, lasts }) => {
        clock += gap;
        return { who, startedAt: clock, endedAt: clock + lasts };
      });
      for (const { who, startedAt, endedAt } of timed.toSorted((a, b) => a.endedAt - b.endedAt)) {
        if (startedAt < faultAt) health.noteSent({ startedAt }, false, endedAt);
        else {
          const ended = { ...refusal(reason, startedAt, who), firstRefusedAt: firstRefusedAt.get(who) };
          expect(health.noteRefused(ended, endedAt).kind).toBe("retry");
          if (!firstRefusedAt.has(who)) firstRefusedAt.set(who, endedAt);
        }
      }
      if (firstRefusedAt.size >= 2 * SEVERAL && faultAt === 0) expect(health.rest).toBeDefined();
    },
  );
  fc.assert(property, { seed: 12, numRuns: 300 });
});

test.each([2, 14, 100])("the pace settles near a limit of %i a second", (limit) => {
  const rate = new AllowedRate();
  const taken = [];
  let refused = 0;
  for (let now = 0; now < 300_000; ) {
    if (now - (taken.at(-limit) ?? -Infinity) >= 1000) {
      taken.push(now);
      rate.noteSent(now, now);
      now += 1000 / (rate.at(now) ?? 1000);
    } else {
      refused++;
      rate.noteRefused(now);
      now += 1000;
    }
  }
  expect(taken.length / 300 / limit).toBeGreaterThan(0.8);
  expect(refused).toBeLessThan(25);
  expect(rate.at(500_000)).toBeUndefined();
});

test.each([
  ["has lasted", () => {}, "failed"],
  ["has not lasted since the route last rested", (health) => health.recover(15_000), "retry"],
  ["was withdrawn for another mail", (health) => health.noteSent({ startedAt: 2000 }, true, 2001), "retry"],
])("an unclear refusal that singles a mail out, and %s", (_, meanwhile, kind) => {
  const health = new Health();
  const again = (now) =>
    health.noteRefused({ ...refusal("refusal_unclear", now), firstRefusedAt: 1 }, now).kind;
  health.noteSent({ startedAt: 1000 }, false, 1001);
  expect(again(1500)).toBe("retry");
  meanwhile(health);
  expect(again(20_000)).toBe(kind);
});

test("a quota in unknown words, which lets some refused mail through and is spent again, fails no mail", () => {
  const health = new Health();
  const again = (now) =>
    health.noteRefused({ ...refusal("refusal_unclear", now), firstRefusedAt: 1 }, now).kind;
  health.noteSent({ startedAt: 1000 }, true, 1001);
  expect(again(600_000)).toBe("retry");
  health.noteSent({ startedAt: 610_000 }, false, 610_001);
  expect(again(620_000)).toBe("failed");
});
