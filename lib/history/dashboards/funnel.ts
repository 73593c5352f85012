import type { EventType } from "../../events/record.ts";
import { type LatestAttempt, RANKING_SIZE } from "./latest.ts";

// Reaching a stage counts as having passed the earlier ones. A code, for one, is confirmed with no link opened.
const CONFIRMED: EventType[] = ["token.consumed"];
const OPENED: EventType[] = [...CONFIRMED, "link.opened"];
const SENT: EventType[] = [...OPENED, "delivery.sent", "provider.accepted", "provider.delivered"];

/** How far each verification came whose first mail is among `latest`. Its later mails are newer, so they are there too. */
export function funnelOf(latest: LatestAttempt[]) {
  const mailsOf = Map.groupBy(latest, (attempt) => attempt.verificationId);
  const begun = latest
    .filter(({ attemptNumber, purpose }) => attemptNumber === 1 && purpose !== "notice")
    .map((first) => ({
      ...first,
      steps: mailsOf.get(first.verificationId)?.flatMap(({ steps }) => steps) ?? [],
    }));

  function stagesOf(name: string, own: typeof begun) {
    const reached = (stage: EventType[], among = own) =>
      among.filter(({ steps }) => steps.some((step) => stage.includes(step)));
    const sent = reached(SENT);
    return {
      name,
      requested: own.length,
      sent: sent.length,
      // A code can also be guessed at where no mail has left.
      opened: reached([...OPENED, "token.rejected"], sent).length,
      confirmed: reached(CONFIRMED).length,
    };
  }
  const lost = (row: ReturnType<typeof stagesOf>) => row.requested - row.confirmed;
  const by = (column: "purpose" | "domain") =>
    [...Map.groupBy(begun, (verification) => verification[column])]
      .map(([name, own]) => stagesOf(name, own))
      .sort((x, y) => lost(y) - lost(x) || y.requested - x.requested || x.name.localeCompare(y.name))
      .slice(0, RANKING_SIZE);
  return { purposes: by("purpose"), domains: by("domain") };
}
