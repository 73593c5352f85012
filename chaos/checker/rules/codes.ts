import { isDeepStrictEqual } from "node:util";
import type { Evidence, Story } from "../evidence.ts";
import type { Call } from "../history.ts";
import type { Verification } from "../rows.ts";
import { type Breach, callThatMade, mayHaveWorked, offersProof } from "../rule.ts";

/** Read from the call, so that a field which the product fails to store still counts. */
function askedFor({ id, user_id, email }: Verification, evidence: Evidence) {
  const [first] = evidence.storiesOfVerification(id);
  const { purpose = "signup", action, metadata, ip } = (first && callThatMade(first, evidence)) ?? {};
  return { user_id, email, purpose, action, metadata, withKey: !ip };
}

/** Whether the two requests asked the very same, so that the code of one counts in the other. */
const shareCodes = (one: Verification, other: Verification, evidence: Evidence) =>
  one.purpose !== "reverify" && isDeepStrictEqual(askedFor(one, evidence), askedFor(other, evidence));

const hasMailed = (story: Story, { token, code }: Call) =>
  story.mails.some((mail) => (token ? mail.token === token : mail.code === code));

export function* codeProvesItsRequest(evidence: Evidence): Iterable<Breach> {
  const { successes, calls, callsAbout, targetOf, storiesOfUser, byRequestId, isErased } = evidence;
  for (const { verification, spent } of successes) {
    if (!spent) continue;
    const offers = callsAbout(verification).filter(
      (call) => offersProof(call) && mayHaveWorked(call) && hasMailed(spent, call),
    );
    if (offers.length === 0) {
      yield { what: "it proved a verification in which its link or code was not accepted", story: spent };
    } else if (
      spent.verification !== verification &&
      !shareCodes(verification, spent.verification, evidence)
    ) {
      yield { what: "its code proved a request that asked for something else", story: spent };
    }
  }
  for (const call of calls.filter(({ operation }) => operation === "confirm")) {
    const story = targetOf(call);
    const answered = byRequestId.get(call.body.request_id ?? "");
    if (
      call.status === 200 &&
      answered?.verification !== story?.verification &&
      !isErased(call.app, call.person)
    )
      yield { what: "a confirmation was answered with another request", person: call.person };
    if (story?.verification.state !== "open" || call.body.reason !== "wrong_code") continue;
    // Still live when the run ended, so it was live at the call.
    const live = storiesOfUser(story.user_id).find((one) => one.status === "sent" && hasMailed(one, call));
    if (live && shareCodes(story.verification, live.verification, evidence))
      yield { what: "the live code of the same request, made twice, was rejected", story };
  }
}
