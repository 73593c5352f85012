import type { Evidence, Story } from "../evidence.ts";
import { type Breach, eventsOf, movesTo } from "../rule.ts";

const mayHaveLeft = (story: Story) =>
  story.mails.length + eventsOf(story, "delivery.uncertain").length > 0 ||
  movesTo(story, "revoked").some(({ before }) => before === "sending");

export function* statusTellsOfMail(evidence: Evidence): Iterable<Breach> {
  const { calls, targetOf, storiesOfVerification, refused } = evidence;
  for (const call of calls.filter(({ operation, status }) => operation === "status" && status === 200)) {
    const story = targetOf(call);
    if (!story) continue;
    const own = storiesOfVerification(story.verification_id);
    const hadArrived = own.some(({ mails }) => mails.some(({ at }) => at < call.began));
    const isTrue = {
      sending: true,
      delayed: true,
      sent: own.some(mayHaveLeft),
      undeliverable: refused.has(story.verification.email) || (story.status === "revoked" && !hadArrived),
    }[call.body.mail ?? ""];
    if (!isTrue) yield { what: `its mail was reported as ${call.body.mail}`, story };
  }
}
