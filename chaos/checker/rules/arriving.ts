import { type Evidence, personOf, type Story } from "../evidence.ts";
import { type Breach, eventsOf, isWithdrawn, MAX_COPIES } from "../rule.ts";

/** Longer than any one fault of the campaign that leaves an outcome unknown. */
const LEAST_SPREAD_MS = 30_000;

/** Three uncertain tries excuse a lost mail only if one short fault could not have had them all. */
function hadItsRepeats(story: Story, { seen }: Evidence) {
  const uncertain = eventsOf(story, "delivery.uncertain");
  const firstEnded = Date.parse(uncertain[0]?.at ?? "");
  const lastBegan = Date.parse(eventsOf(story, "delivery.claimed").at(-1)?.at ?? "");
  const wasHurried = seen("hurry").some(({ since }) => lastBegan >= Date.parse(since));
  return uncertain.length >= MAX_COPIES && (wasHurried || lastBegan - firstEnded >= LEAST_SPREAD_MS);
}

/** What first ended its delivery counts: a later resend or cancel does not excuse a mail that had already failed. */
function isExcused(story: Story, evidence: Evidence) {
  const end = story.moves.find(({ after }) => after !== "queued" && after !== "sending");
  if (end?.after === "revoked") return isWithdrawn(story, evidence, end);
  if (end?.after !== "failed" || eventsOf(story, "delivery.uncertain").length === 0) return false;
  return hadItsRepeats(story, evidence) || isWithdrawn(story, evidence, end);
}

/** An address is good unless the relay was told to say that its mailbox does not exist. */
export function* goodMailArrives(evidence: Evidence): Iterable<Breach> {
  const { stories, suppressions, verifications, refused } = evidence;
  for (const story of stories.filter(({ verification }) => !refused.has(verification.email))) {
    if (story.mails.length === 0 && !isExcused(story, evidence)) {
      const reason = eventsOf(story, "delivery.failed").at(-1)?.reason ?? story.status;
      yield { what: `its address is good, and its mail never arrived (${reason})`, story };
    }
    if (eventsOf(story, "address.suppressed").length > 0)
      yield { what: "its address is good, and was suppressed", story };
  }
  const suppressed = new Set(suppressions.map((row) => row.address_key));
  for (const { address_key, email } of verifications.values()) {
    if (suppressed.has(address_key) && !refused.has(email))
      yield { what: `${email} is good, and is suppressed`, person: personOf(email) };
  }
}

/** Each try names one route from its claim to its end, and that route is the one that saw it. */
export function* triesNameTheirRoute({ stories }: Evidence): Iterable<Breach> {
  for (const story of stories) {
    let claimedFor: string | null = null;
    for (const { type, route } of story.events) {
      if (type === "delivery.claimed") claimedFor = route;
      if (/^delivery\.(claimed|sent|retried|uncertain)$/.test(type) && (!route || route !== claimedFor))
        yield { what: `${type} names the route ${route}, and its claim ${claimedFor}`, story };
      if (type === "delivery.sent" && !story.mails.some((mail) => mail.route === route))
        yield { what: `it is recorded as sent by ${route}, which has no such mail`, story };
    }
    for (const [route, copies] of Map.groupBy(story.mails, (mail) => mail.route)) {
      const recorded = [...eventsOf(story, "delivery.sent"), ...eventsOf(story, "delivery.uncertain")];
      if (copies.length > recorded.filter((event) => event.route === route).length)
        yield {
          what: `${route} has ${copies.length} of its mail, which its tries there do not explain`,
          story,
        };
    }
  }
}
