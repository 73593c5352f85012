import { expect, test } from "vitest";
import { breachesIn } from "../test/support/campaign-evidence.ts";
import { goodMailArrives, triesNameTheirRoute } from "./checker/rules/arriving.ts";
import { othersAreSpared, recovers } from "./checker/rules/running.ts";

const EMAIL = "person1a@example.test";
const timeOf = (seconds) => new Date(seconds * 1000).toISOString();

const event = (type, seconds = 0, route = "default") => [
  "postproof.history",
  { attempt_id: "first", type, at: timeOf(seconds), route },
];
const move = (after) => ["witness.writes", { attempt_id: "first", kind: "move", after }];
const attempt = (id) => [
  ["postproof.verification_attempts", { id, verification_id: "v", user_id: 1 }],
  ["witness.writes", { attempt_id: id, kind: "attempt" }],
];
const uncertainAt = (...times) =>
  times.flatMap((seconds) => [event("delivery.claimed", seconds), event("delivery.uncertain", seconds)]);
const mail = (attemptId, route = "default") => ({ is: "mail", attemptId, route, to: [EMAIL] });

/** What a rule says of one attempt with these further rows, each written in a transaction of its own. */
async function breachesOf(rule, rows, seen = []) {
  const verification = ["postproof.verifications", { id: "v", email: EMAIL, address_key: "digest" }];
  const dump = [verification, ...attempt("first"), ...rows].map(([table, row], id) => ({
    table,
    row: { id, tx: id, ...row },
  }));
  return (await breachesIn(rule, dump, seen)).length;
}

const SUPPRESSION = ["postproof.suppressions", { address_key: "digest" }];
const RESEND = attempt("second");

test.each([
  ["it arrived", 0, [move("sent")], [mail("first")]],
  ["it failed with a recorded reason", 1, [event("delivery.failed"), move("failed")], []],
  ["its mailbox does not exist", 0, [move("failed"), SUPPRESSION], [{ is: "refused", email: EMAIL }]],
  ["it arrived, and its address is suppressed", 1, [move("sent"), SUPPRESSION], [mail("first")]],
  ["a resend overtook it", 0, [...RESEND, move("revoked")], [mail("second")]],
  ["a resend came after it had failed", 1, [move("failed"), ...RESEND, move("revoked")], [mail("second")]],
  ["it was revoked for no cause", 1, [move("revoked")], []],
  ["a resend ended its repeats", 0, [...uncertainAt(0), ...RESEND, move("failed")], [mail("second")]],
  ["it had two uncertain tries", 1, [...uncertainAt(0, 43), move("failed")], []],
  ["it had three, well apart", 0, [...uncertainAt(0, 3, 43), move("failed")], []],
  ["it had three in five seconds", 1, [...uncertainAt(0, 2, 5), move("failed")], []],
  [
    "the rig hurried the third",
    0,
    [...uncertainAt(0, 3, 5), move("failed")],
    [{ is: "hurry", since: timeOf(4) }],
  ],
])("good mail arrives: where %s, there are %i breaches", async (_, count, rows, seen) => {
  expect(await breachesOf(goodMailArrives, rows, seen)).toBe(count);
});

const sentBy = (route, claimedFor = route) => [
  event("delivery.claimed", 0, claimedFor),
  event("delivery.sent", 0, route),
];
const BOTH = [mail("first"), mail("first", "backup")];

test.each([
  ["each route has its recorded copy", 0, [...uncertainAt(0), ...sentBy("backup")], BOTH],
  ["a copy is not on record", 1, sentBy("backup"), BOTH],
  ["a try ends by another route than it began", 1, sentBy("default", "backup"), [mail("first")]],
  ["the other route has the mail", 2, sentBy("backup"), [mail("first")]],
])("each try has its route: where %s, there are %i breaches", async (_, count, rows, seen) => {
  expect(await breachesOf(triesNameTheirRoute, rows, seen)).toBe(count);
});

test("a bystander's 503, a thirteenth backend and a recovery that never came are breaches", async () => {
  const seen = [
    ...[202, 503].map((status) => ({ is: "call", bystander: true, status })),
    { is: "call", status: 503 },
    ...[12, 13].map((count) => ({ is: "backends", count })),
    { is: "missed" },
  ];
  expect(await breachesOf(othersAreSpared, [], seen)).toBe(2);
  expect(await breachesOf(recovers, [], seen)).toBe(1);
});
