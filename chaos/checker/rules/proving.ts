import { type Evidence, personOf, type Story } from "../evidence.ts";
import { type Breach, eventsOf, FINAL, isUndecided, movesTo, offersProof } from "../rule.ts";
import { callThatMade } from "./accepting.ts";

const confirmedAt = (story: Story) => movesTo(story, "confirmed")[0]?.id;

export function* oneSuccess(evidence: Evidence): Iterable<Breach> {
  const { stories, storiesOfUser, storiesOfVerification } = evidence;
  for (const story of stories) {
    for (const { before, after } of story.moves) {
      if (FINAL.includes(before ?? "")) yield { what: `it went from ${before} to ${after}`, story };
    }
    const [success] = movesTo(story, "confirmed");
    if (!success) continue;
    if (Date.parse(success.tx_began) > Date.parse(success.expires_at ?? "")) {
      yield { what: "it was confirmed after it had expired", story };
    }
    const offers = evidence.callsOf(personOf(story.verification.email)).filter(offersProof);
    const own = offers.filter((call) => evidence.targetOf(call)?.verification === story.verification);
    if (!own.some((call) => call.status < 400 || isUndecided(call))) {
      yield { what: "it was confirmed, though every link and code that was offered was rejected", story };
    }
    if (story.verification.state !== "verified") yield { what: "its verification is not verified", story };
    for (const other of storiesOfUser(story.user_id).filter(
      (one) => one !== story && one.born < success.id,
    )) {
      const end = other.moves.find((move) => FINAL.includes(move.after ?? ""));
      if (!end || (end.id > success.id && end.tx !== success.tx)) {
        yield { what: "it outlived the success of another attempt of its user", story: other };
      }
    }
  }
  for (const own of storiesOfVerification.groups.values()) {
    const successes = own.flatMap((story) => movesTo(story, "confirmed")).length;
    if (successes > 1) yield { what: `its verification succeeded ${successes} times`, story: own[0] };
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
      // A guess can hit the code of a mail that never left, but not without that attempt being confirmed.
      if (!wasMailed && story.mails.length > 0 && story.status === "confirmed") {
        yield { what: "a code that was never mailed verified it", story };
      }
      answered.set(id, call.at);
    }
    if (
      (call.body.status === "verified" || call.body.reason === "used" || call.status === 303) &&
      state !== "verified"
    ) {
      yield { what: `a caller was told that it is verified, and it is ${state}`, story };
    }
    if (call.body.status === "cancelled" && state === "verified")
      yield { what: "it was cancelled and verified", story };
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
      if (call?.operation === "resend" && evidence.targetOf(call)?.verification !== story.verification) {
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
  const { stories, storiesOfUser, storiesOfVerification, users, calls, targetOf } = evidence;
  for (const story of stories) {
    const { email, id } = story.verification;
    const call = callThatMade(story, evidence);
    if (story.mails.some((mail) => mail.to.join() !== email))
      yield { what: "its mail went elsewhere", story };
    if (call?.operation === "request") {
      const isOwn = call.email === email && (call.userId ?? null) === users.get(story.user_id)?.external_id;
      if (!isOwn || story.attempt_number > 1)
        yield { what: "a request did not start its own verification", story };
    }
    const begun = storiesOfVerification(id)[0]?.born ?? 0;
    const change = storiesOfUser(story.user_id).find(
      (one) => one.born > begun && one.verification.email !== email,
    );
    if (change && Math.max(story.born, confirmedAt(story) ?? 0) > change.born) {
      yield { what: "it was resent or confirmed after its user asked for another address", story };
    }
  }
  for (const [id, user] of users) {
    const proofs = storiesOfUser(id).filter(confirmedAt);
    const last = proofs.toSorted((a, b) => Number(confirmedAt(a)) - Number(confirmedAt(b))).at(-1);
    if (user.verified_email !== (last?.verification.email ?? null)) {
      yield {
        what: `its user's proven address is ${user.verified_email}`,
        story: last ?? storiesOfUser(id)[0],
      };
    }
  }
  for (const call of calls) {
    const story = targetOf(call);
    if (story && call.body.email && call.body.email !== story.verification.email) {
      yield { what: `it was reported as ${call.body.email}`, story };
    }
  }
}

export function* webhooksArrive({ stories, webhooks, byRequestId, erased }: Evidence): Iterable<Breach> {
  const announced = webhooks.filter((webhook) => webhook.type === "verification.verified");
  const byVerification = Map.groupBy(
    announced,
    ({ data }) => byRequestId.get(data.request_id ?? "")?.verification,
  );
  for (const story of stories.filter(confirmedAt)) {
    const own = byVerification.get(story.verification) ?? [];
    if (!own.some((webhook) => webhook.acknowledged))
      yield { what: "its success never reached the endpoint", story };
    if (new Set(own.map((webhook) => webhook.id)).size > 1)
      yield { what: "its success has two webhook IDs", story };
  }
  for (const [verification, own] of byVerification) {
    for (const { data } of own) {
      const person = personOf(data.email ?? "");
      const isTrue = verification?.state === "verified" && verification.email === data.email;
      if (!isTrue && !erased.has(person))
        yield { what: `${data.email} was announced, and is not proven`, person };
    }
  }
  for (const { signed, id } of webhooks) if (!signed) yield { what: `webhook ${id} has a wrong signature` };
}
