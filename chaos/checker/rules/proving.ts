import { type Evidence, personOf } from "../evidence.ts";
import {
  type Breach,
  callThatMade,
  cancels,
  eventsOf,
  FINAL,
  hasEndedBy,
  movesTo,
  rivalsOf,
} from "../rule.ts";

export function* oneSuccess(evidence: Evidence): Iterable<Breach> {
  const { stories, successes, storiesOfVerification } = evidence;
  const successesBy = Map.groupBy(successes, ({ spent }) => spent);
  for (const story of stories) {
    for (const { before, after } of story.moves) {
      if (FINAL.includes(before ?? "")) yield { what: `it went from ${before} to ${after}`, story };
    }
    const [success] = movesTo(story, "confirmed");
    if (!success) continue;
    if (Date.parse(success.tx_began) > Date.parse(success.expires_at ?? "")) {
      yield { what: "it was confirmed after it had expired", story };
    }
    const proven = successesBy.get(story)?.length ?? 0;
    if (proven !== 1) yield { what: `it proved ${proven} verifications`, story };
    for (const other of rivalsOf(story, evidence).filter((one) => one.born < success.id)) {
      if (!hasEndedBy(other, success, evidence))
        yield { what: "it outlived the success of another attempt of its user", story: other };
    }
  }
  for (const { verification, closing, spent } of successes) {
    const [story] = storiesOfVerification(verification.id);
    if (closing.before !== "open")
      yield { what: `its verification succeeded when it was ${closing.before}`, story };
    if (!spent) yield { what: "its verification succeeded, and no attempt was confirmed", story };
  }
  yield* answersAreTrue(evidence);
}

function* answersAreTrue({ calls, targetOf, storiesOfVerification }: Evidence): Iterable<Breach> {
  const answered = new Map<string, number>();
  for (const call of calls) {
    const story = targetOf(call);
    if (!story) continue;
    const { id, state } = story.verification;
    const mails = storiesOfVerification(id).flatMap((one) => one.mails);
    const wasMailed = Boolean(call.token) || mails.some((mail) => mail.code === call.code);
    if (call.operation === "confirm" && call.status === 200) {
      if (answered.has(id)) yield { what: "two callers were told that they verified it", story };
      answered.set(id, call.at);
    }
    if (
      (call.body.status === "verified" ||
        call.body.reason === "used" ||
        (call.status === 303 && call.operation !== "renew")) &&
      state !== "verified"
    ) {
      yield { what: `a caller was told that it is verified, and it is ${state}`, story };
    }
    if (call.body.status === "cancelled" && state === "verified")
      yield { what: "it was cancelled and verified", story };
    if (cancels(call, story) && call.status === 200 && state === "open")
      yield { what: "it is open after a cancel", story };
    if (call.operation === "status" && call.status === 200 && call.body.status !== "verified") {
      if (call.began > (answered.get(id) ?? call.began))
        yield { what: "its status lags behind its success", story };
    }
    if (
      call.operation === "confirm" &&
      wasMailed &&
      /unknown|malformed|wrong_code/.test(call.body.reason ?? "")
    ) {
      yield { what: `its own link or code was rejected as ${call.body.reason}`, story };
    }
  }
}

export function* resendPolicy(evidence: Evidence): Iterable<Breach> {
  const keeps = evidence.setup.resendPolicy === "keep";
  for (const own of evidence.storiesOfVerification.groups.values()) {
    for (const [place, story] of own.entries()) {
      const call = callThatMade(story, evidence);
      if (story.attempt_number !== place + 1)
        yield { what: `it is number ${place + 1} of its verification`, story };
      if (
        call &&
        call.operation !== "request" &&
        evidence.targetOf(call)?.verification !== story.verification
      ) {
        yield { what: "a resend joined another verification", story };
      }
      const mayHaveArrived = story.mails.length + eventsOf(story, "delivery.uncertain").length > 0;
      if (keeps && mayHaveArrived && story.reason === "superseded") {
        yield { what: "mail that had left was revoked by a newer one", story };
      }
      if (!keeps && story.status === "confirmed" && place < own.length - 1) {
        yield { what: "it was confirmed after a resend superseded it", story };
      }
    }
  }
}

export function* linkProvesItsAddress(evidence: Evidence): Iterable<Breach> {
  const { stories, storiesOfVerification, closingOf, users, calls, targetOf } = evidence;
  for (const story of stories) {
    const { email, id, purpose } = story.verification;
    const call = callThatMade(story, evidence);
    if (story.mails.some((mail) => mail.to.join() !== email))
      yield { what: "its mail went elsewhere", story };
    if (call?.operation === "request") {
      const isOwn =
        (call.email ?? email) === email &&
        (call.purpose ?? "signup") === purpose &&
        (call.userId ?? null) === users.get(story.user_id)?.external_id;
      if (!isOwn || story.attempt_number > 1)
        yield { what: "a request did not start its own verification", story };
    }
    const begun = storiesOfVerification(id)[0]?.born ?? 0;
    const change = rivalsOf(story, evidence).find(
      (one) => one.born > begun && one.verification.email !== email,
    );
    const closing = closingOf(story.verification);
    if (change && Math.max(story.born, closing?.after === "verified" ? closing.id : 0) > change.born) {
      yield { what: "it was resent or confirmed after its user asked for another address", story };
    }
  }
  for (const call of calls) {
    const story = targetOf(call);
    const { email, purpose } = call.body;
    if (story && email && (email !== story.verification.email || purpose !== story.verification.purpose)) {
      yield { what: `it was reported as a ${purpose} of ${email}`, story };
    }
  }
}

export function* webhooksArrive(evidence: Evidence): Iterable<Breach> {
  const { successes, webhooks, byRequestId, isErased } = evidence;
  const announced = webhooks.filter((webhook) => webhook.type === "verification.verified");
  const byVerification = Map.groupBy(
    announced,
    ({ data }) => byRequestId.get(data.request_id ?? "")?.verification,
  );
  for (const { verification, spent: story } of successes) {
    const own = byVerification.get(verification) ?? [];
    if (!own.some((webhook) => webhook.acknowledged))
      yield { what: "its success never reached the endpoint", story };
    if (new Set(own.map((webhook) => webhook.id)).size > 1)
      yield { what: "its success has two webhook IDs", story };
  }
  for (const [verification, own] of byVerification) {
    for (const { app, data } of own) {
      const person = personOf(data.email ?? "");
      const isTrue =
        verification?.state === "verified" &&
        verification.email === data.email &&
        verification.purpose === data.purpose;
      if (!isTrue && !isErased(app, person))
        yield { what: `${data.email} was announced, and is not proven`, person };
    }
  }
  for (const { signed, id } of webhooks) if (!signed) yield { what: `webhook ${id} has a wrong signature` };
}
