import { type Evidence, index, type Story } from "../evidence.ts";
import { asksForMail, type Breach, callThatMade, isUndecided, offersProof } from "../rule.ts";

export function* budgetsHold(evidence: Evidence): Iterable<Breach> {
  yield* mailIsCounted(evidence);
  yield* callsAreCounted(evidence);
}

/** A success waits for no budget, so it may keep its charge where a call for more mail could have held the row. */
function mayHaveMissedRefund({ person }: Story, { callsOf }: Evidence) {
  const [asks, offers] = [callsOf(person).filter(asksForMail), callsOf(person).filter(offersProof)];
  return (
    [...asks, ...offers].some(isUndecided) ||
    asks.some((ask) => offers.some((offer) => ask.began < offer.at && offer.began < ask.at))
  );
}

function* mailIsCounted(evidence: Evidence): Iterable<Breach> {
  const { setup, storiesOfVerification, isErased } = evidence;
  const { budgets } = setup;
  const asked = evidence.stories.filter(({ verification }) => verification.purpose !== "notice");
  // A success gives back what its own verification spent.
  const unrefunded = (made: Story[]) =>
    made.filter(({ verification }) => verification.state !== "verified").length;
  const keyOf = (story: Story) => (callThatMade(story, evidence)?.ip ? "without_key" : "with_key");

  const charged = index(evidence.budgets, (row) => `${row.kind} ${row.subject}`);
  const budgetOf = (story: Story) => `mail_per_address_${keyOf(story)} ${story.verification.address_key}`;
  for (const [budget, made] of Map.groupBy(asked, budgetOf)) {
    const [story] = made as [Story];
    const [used, owed] = [charged(budget)[0]?.used ?? 0, unrefunded(made)];
    if (owed > budgets.mail) yield { what: `its address got ${owed} attempts`, story };
    // Neither a repeat nor a refused call may spend anything.
    const most = mayHaveMissedRefund(story, evidence) ? made.length : owed;
    if ((used < owed || used > most) && !isErased(story.verification.app, story.person))
      yield { what: `its address owes ${owed} attempts, and is charged for ${used}`, story };
  }
  const inboxOf = (story: Story) =>
    `${story.verification.app} ${keyOf(story)} ${story.verification.email.replace(/\+.*@/, "@")}`;
  for (const made of Map.groupBy(asked, inboxOf).values()) {
    if (unrefunded(made) > budgets.inbox)
      yield { what: `its inbox got ${made.length} attempts`, story: made[0] };
  }
  for (const made of storiesOfVerification.groups.values()) {
    if (made.length > 1 + budgets.resend)
      yield { what: `it was resent ${made.length - 1} times`, story: made[0] };
  }
  const publicMail = asked.filter(({ verification }) => !verification.begun_with_key);
  for (const [app, { length }] of Map.groupBy(publicMail, ({ verification }) => verification.app)) {
    if (length > budgets.publicMail) yield { what: `${length} attempts of ${app} were begun without a key` };
  }
}

function* callsAreCounted({ calls, setup: { budgets }, targetOf }: Evidence): Iterable<Breach> {
  const served = calls.filter((call) => call.status !== 429 && !isUndecided(call));
  for (const own of Map.groupBy(served, ({ app, person }) => `${app} ${person}`).values()) {
    // A success gives its try back.
    const failed = own.filter((call) => call.status !== 200);
    const codes = Map.groupBy(failed, (call) => call.code && targetOf(call)?.verification.email);
    const fromNetwork = own.filter((call) => call.ip ?? call.clientIp);
    const counts: [string, number, number][] = [
      ["requests of one /64", fromNetwork.filter(asksForMail).length, budgets.requestPerIp],
      ["confirmations of one /64", fromNetwork.filter(offersProof).length, budgets.confirmPerIp],
      [
        "codes for one address",
        Math.max(0, ...[...codes].map(([email, tried]) => (email ? tried.length : 0))),
        budgets.code,
      ],
    ];
    for (const [what, count, limit] of counts)
      if (count > limit) yield { what: `${count} ${what} were served`, person: own[0]?.person };
  }
}
