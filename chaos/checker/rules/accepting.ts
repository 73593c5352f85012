import { type Evidence, personOf } from "../evidence.ts";
import type { Call } from "../history.ts";
import { type Breach, callThatMade, eventsOf, mayHaveWorked } from "../rule.ts";

export function* allOrNothing(evidence: Evidence): Iterable<Breach> {
  const { calls, stories, writes, byRequestId, isErased } = evidence;
  const everStored = new Set(writes.filter((write) => write.kind === "attempt").map((write) => write.after));
  for (const { status, body, app, person } of calls) {
    const requestId = body.request_id ?? "";
    if (status === 202 && !(isErased(app, person) ? everStored : byRequestId).has(requestId)) {
      yield { what: `${requestId} was accepted, and is not in the database`, person };
    }
  }
  for (const story of stories) {
    const first = (kind: string) => story.writes.find((write) => write.kind === kind);
    const parts = {
      "outbox row": first("outbox"),
      job: first("job"),
    };
    for (const [name, part] of Object.entries(parts)) {
      if (!part || part.tx !== first("attempt")?.tx)
        yield { what: `its ${name} did not commit with it`, story };
    }
    for (const type of ["attempt.created", "outbox.committed"]) {
      if (eventsOf(story, type).length !== 1)
        yield { what: `its history does not have exactly one ${type}`, story };
    }
    const call = callThatMade(story, evidence);
    if (story.verification.purpose !== "notice" && !(call && mayHaveWorked(call))) {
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
    if (evidence.storiesOfUser(id).length + evidence.addressWritesOf(id).length === 0)
      yield { what: `user ${id} has no attempt and no address` };
  }
}

const keyOf = (call?: Call) => call?.idempotencyKey && `${call.idempotencyKey} of ${call.app}`;

export function* oneKeyOneAttempt(evidence: Evidence): Iterable<Breach> {
  const accepted = evidence.calls.filter((call) => call.status === 202 && call.idempotencyKey);
  for (const [key, calls] of Map.groupBy(accepted, keyOf)) {
    if (new Set(calls.map((call) => `${call.body.request_id} ${call.email}`)).size > 1) {
      yield { what: `${key} was accepted with two request IDs or two bodies`, person: calls[0]?.person };
    }
  }
  for (const [key, made] of Map.groupBy(evidence.stories, (one) => keyOf(callThatMade(one, evidence)))) {
    if (key && made.length > 1) yield { what: `${key} made ${made.length} attempts`, story: made[1] };
  }
}
