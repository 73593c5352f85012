import { type Evidence, fingerprintOf, type Story } from "../evidence.ts";
import { type Breach, callThatMade, hasEndedBy, isByThen, movesTo, rivalsOf } from "../rule.ts";

const REVERIFY_SECONDS = 600;

const isReverify = (story: Story) => story.verification.purpose === "reverify";
const isNotice = (story: Story) => story.verification.purpose === "notice";

export function* reverifyStandsApart(evidence: Evidence): Iterable<Breach> {
  const { stories, addressWritesOf, closingOf } = evidence;
  for (const story of stories.filter(isReverify)) {
    const { verification, born } = story;
    const address = fingerprintOf(verification.email);
    const writes = addressWritesOf(story.user_id);
    const closing = closingOf(verification);
    if (writes.findLast(({ id }) => id < born)?.after !== address)
      yield { what: "it is for another address than its user's proven one", story };
    if (closing?.after === "verified" && writes.some(({ tx }) => tx === closing.tx))
      yield { what: "its proof changed its user", story };
    const change = writes.find(({ id, after }) => id > born && after !== address);
    if (change && !hasEndedBy(story, change, evidence))
      yield { what: "it outlived its user's proven address", story };
    const call = callThatMade(story, evidence);
    if (
      call?.operation === "request" &&
      verification.lifetime_seconds !== (call.expiresIn ?? REVERIFY_SECONDS)
    )
      yield { what: `it lasts ${verification.lifetime_seconds} seconds`, story };
  }
  for (const story of stories.filter((one) => !isNotice(one))) yield* endedByAnotherPurpose(story, evidence);
  yield* refusedWrongly(evidence);
}

/** A transaction serves one call of a user, so what it begins or proves is the cause of what it ends. */
function* endedByAnotherPurpose(story: Story, evidence: Evidence): Iterable<Breach> {
  const rivals = rivalsOf(story, evidence);
  const ends = [
    ...movesTo(story, "revoked"),
    ...movesTo(story, "failed"),
    evidence.closingOf(story.verification),
  ];
  const causes = evidence
    .storiesOfUser(story.user_id)
    .filter((other) => !isNotice(other) && !rivals.includes(other))
    .flatMap((other) =>
      other.writes.filter(({ kind, after }) => kind === "attempt" || after === "confirmed"),
    );
  for (const { tx } of causes.filter((cause) => ends.some((end) => end?.tx === cause.tx))) {
    const lostItsAddress =
      isReverify(story) &&
      evidence
        .addressWritesOf(story.user_id)
        .some((write) => write.tx === tx && write.before !== write.after);
    if (!lostItsAddress) yield { what: "a verification of another purpose ended it", story };
  }
}

/** Judged only where the user was known to have the address before the call, and never had another. */
function* refusedWrongly({ calls, callsOf, storiesOfPerson, addressWritesOf }: Evidence): Iterable<Breach> {
  for (const { purpose, status, person, app, email, began, userId } of calls) {
    if (purpose !== "reverify" || status !== 422) continue;
    const known = callsOf(person).find(
      (call) =>
        call.app === app && call.at < began && call.body.user_id === userId && Boolean(call.body.verified_at),
    )?.body.email;
    const story = storiesOfPerson(person).find((one) => one.verification.app === app);
    if (!known || !story || (email ?? known) !== known) continue;
    const isOnlyOne = addressWritesOf(story.user_id).every(({ after }) => after === fingerprintOf(known));
    if (isOnlyOne || !email) yield { what: "a reverify of the proven address was refused", person };
  }
}

/** That a notice arrives, once, is the business of the rules for all mail. */
export function* formerAddressIsTold(evidence: Evidence): Iterable<Breach> {
  const { stories, successes, storiesOfUser, storiesOfVerification, addressWritesOf } = evidence;
  const explained = new Set<Story>();
  for (const { verification, closing } of successes) {
    const { id, user_id, email, purpose } = verification;
    const former = addressWritesOf(user_id).findLast(
      (write) => write.tx !== closing.tx && isByThen(write, closing),
    );
    if (purpose !== "change" || !former || former.after === fingerprintOf(email)) continue;
    const notices = storiesOfUser(user_id).filter((one) => isNotice(one) && one.writes[0]?.tx === closing.tx);
    if (notices.length !== 1)
      yield { what: `its success committed ${notices.length} notices`, story: storiesOfVerification(id)[0] };
    for (const story of notices) {
      explained.add(story);
      if (fingerprintOf(story.verification.email) !== former.after)
        yield { what: "the notice is not for the former address", story };
      for (const { addresses } of story.mails) {
        const isMasked = (shown: string) =>
          shown.includes("*") && shown.endsWith(email.slice(email.indexOf("@")));
        if (addresses.includes(email) || !addresses.some(isMasked))
          yield { what: "the notice does not show the new address masked", story };
      }
    }
  }
  for (const story of stories.filter(isNotice)) {
    if (!explained.has(story)) yield { what: "a notice tells of no change", story };
    if (story.mails.some(({ token, code }) => token ?? code))
      yield { what: "the notice has a link or a code", story };
    if (story.status === "revoked" || story.status === "confirmed")
      yield { what: `the notice was ${story.status}`, story };
  }
}
