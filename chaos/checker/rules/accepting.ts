import { type Evidence, index, personOf, type Story } from "../evidence.ts";
import { asksForMail, type Breach, eventsOf, isUndecided, offersProof, originOf } from "../rule.ts";

export const callThatMade = (story: Story, { callsOf }: Evidence) =>
  originOf(story, callsOf(personOf(story.verification.email)));

export function* allOrNothing(evidence: Evidence): Iterable<Breach> {
  const { calls, stories, writes, byRequestId, erased } = evidence;
  const everStored = new Set(writes.filter((write) => write.kind === "attempt").map((write) => write.after));
  for (const { status, body, person } of calls) {
    const requestId = body.request_id ?? "";
    if (status === 202 && !(erased.has(person) ? everStored : byRequestId).has(requestId)) {
      yield { what: `${requestId} was accepted, and is not in the database`, person };
    }
  }
  for (const story of stories) {
    const first = (kind: string) => story.writes.find((write) => write.kind === kind);
    const parts = {
      "outbox row": first("outbox"),
      job: first("job"),
      "attempt.created": eventsOf(story, "attempt.created")[0],
      "outbox.committed": eventsOf(story, "outbox.committed")[0],
    };
    for (const [name, part] of Object.entries(parts)) {
      if (!part || part.tx !== first("attempt")?.tx)
        yield { what: `its ${name} did not commit with it`, story };
    }
    const call = callThatMade(story, evidence);
    if (!call || (call.status !== 202 && !isUndecided(call))) {
      yield {
        what: `it is stored, though its call was ${call ? `answered ${call.status}` : "never made"}`,
        story,
      };
    }
  }
  for (const { id, email } of evidence.verifications.values()) {
    if (evidence.storiesOfVerification(id).length === 0) {
      yield { what: "a verification has no attempt", person: personOf(email) };
    }
  }
  for (const id of evidence.users.keys()) {
    if (evidence.storiesOfUser(id).length === 0) yield { what: `user ${id} has no attempt` };
  }
}

export function* oneKeyOneAttempt(evidence: Evidence): Iterable<Breach> {
  const accepted = evidence.calls.filter((call) => call.status === 202 && call.idempotencyKey);
  for (const [key, calls] of Map.groupBy(accepted, (call) => call.idempotencyKey)) {
    if (new Set(calls.map((call) => `${call.body.request_id} ${call.email}`)).size > 1) {
      yield { what: `${key} was accepted with two request IDs or two bodies`, person: calls[0]?.person };
    }
  }
  for (const [key, made] of Map.groupBy(
    evidence.stories,
    (one) => callThatMade(one, evidence)?.idempotencyKey,
  )) {
    if (key && made.length > 1) yield { what: `${key} made ${made.length} attempts`, story: made[1] };
  }
}

export function* budgetsHold(evidence: Evidence): Iterable<Breach> {
  const { calls, stories, setup, storiesOfVerification, targetOf, erased } = evidence;
  const { budgets } = setup;
  const kindOf = (story: Story) =>
    `mail_per_address_${callThatMade(story, evidence)?.ip ? "without" : "with"}_key`;
  const charged = index(evidence.budgets, (row) => `${row.kind} ${row.subject}`);
  for (const [id, made] of Map.groupBy(stories, (one) => `${kindOf(one)} ${one.verification.address_key}`)) {
    const [story] = made as [Story];
    const used = charged(id)[0]?.used;
    if (made.length > budgets.mail) yield { what: `its address got ${made.length} attempts`, story };
    // Neither a repeat nor a refused call may spend anything.
    if (used !== made.length && !erased.has(personOf(story.verification.email))) {
      yield { what: `its address has ${made.length} attempts, and was charged for ${used}`, story };
    }
  }
  for (const made of storiesOfVerification.groups.values()) {
    if (made.length > 1 + budgets.resend)
      yield { what: `it was resent ${made.length - 1} times`, story: made[0] };
  }
  const publicMail = stories.filter((story) => !story.verification.begun_with_key).length;
  if (publicMail > budgets.publicMail) yield { what: `${publicMail} attempts were begun without a key` };

  const served = calls.filter((call) => call.status !== 429 && !isUndecided(call));
  for (const [person, own] of Map.groupBy(served, (call) => call.person)) {
    const codes = Map.groupBy(own, (call) => call.code && targetOf(call)?.verification.email);
    const counts: [string, number, number][] = [
      [
        "requests of one /64",
        own.filter((call) => call.ip && asksForMail(call)).length,
        budgets.requestPerIp,
      ],
      [
        "confirmations of one /64",
        own.filter((call) => call.ip && offersProof(call)).length,
        budgets.confirmPerIp,
      ],
      [
        "codes for one address",
        Math.max(0, ...[...codes].map(([email, tried]) => (email ? tried.length : 0))),
        budgets.code,
      ],
    ];
    for (const [what, count, limit] of counts)
      if (count > limit) yield { what: `${count} ${what} were served`, person };
  }
}
