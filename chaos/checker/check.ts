import { readEvidence } from "./evidence.ts";
import { coverageOf, figuresOf, storyOf } from "./report.ts";
import type { Breach, Rule } from "./rule.ts";
import { allOrNothing, oneKeyOneAttempt } from "./rules/accepting.ts";
import { appsAreApart } from "./rules/apps.ts";
import { goodMailArrives, triesNameTheirRoute } from "./rules/arriving.ts";
import { budgetsHold } from "./rules/budgets.ts";
import { codeProvesItsRequest } from "./rules/codes.ts";
import { duplicatesAreVisible, everyRequestEnds, orderPerUser, timeIsFair } from "./rules/delivering.ts";
import { erasureIsWhole, noSecretAtRest, nothingToEnumerate, redaction } from "./rules/keeping-secrets.ts";
import { linkProvesItsAddress, oneSuccess, resendPolicy, webhooksArrive } from "./rules/proving.ts";
import { formerAddressIsTold, reverifyStandsApart } from "./rules/purposes.ts";
import { othersAreSpared, recovers, staysUp } from "./rules/running.ts";
import { statusTellsOfMail } from "./rules/telling.ts";
import { lastAddressStands } from "./rules/users.ts";

/** Under the names that docs/guarantees.md gives them. */
export const RULES = {
  "All or nothing": allOrNothing,
  "One key, one attempt": oneKeyOneAttempt,
  "No secret at rest": noSecretAtRest,
  "One success": oneSuccess,
  "Every request ends": everyRequestEnds,
  "Good mail arrives": goodMailArrives,
  "Each try has its route": triesNameTheirRoute,
  "Duplicates are visible": duplicatesAreVisible,
  "Order per user": orderPerUser,
  "Resend policy": resendPolicy,
  "A link proves its own address": linkProvesItsAddress,
  "A code proves its own request": codeProvesItsRequest,
  "The last address stands": lastAddressStands,
  "A reverify stands apart": reverifyStandsApart,
  "The former address is told": formerAddressIsTold,
  "Apps are apart": appsAreApart,
  "Status tells of the mail": statusTellsOfMail,
  "A full lifetime": timeIsFair,
  "Nothing to enumerate": nothingToEnumerate,
  Redaction: redaction,
  "Budgets hold": budgetsHold,
  "Webhooks arrive": webhooksArrive,
  "Erasure is whole": erasureIsWhole,
  "It stays up": staysUp,
  "It recovers": recovers,
  "Others are spared": othersAreSpared,
} satisfies Record<string, Rule>;

export type RuleName = keyof typeof RULES;

/** Holds a run's evidence against every rule. It reads three files, and nothing of the product. */
export async function check(folder: string) {
  const evidence = await readEvidence(folder);
  const broken = new Map<RuleName, { count: number; first: Breach }>();
  const lines: string[] = [];
  for (const name of Object.keys(RULES) as RuleName[]) {
    const breaches = await Array.fromAsync(RULES[name](evidence));
    const [first] = breaches;
    if (!first) continue;
    broken.set(name, { count: breaches.length, first });
    lines.push(
      `BROKEN with seed ${evidence.setup.seed}: ${name} (${breaches.length} times). First: ${first.what}`,
    );
    lines.push(...storyOf(first, evidence).map((line) => `  ${line}`), "");
  }
  const rules = Object.keys(RULES).length;
  lines.push(`Seed ${evidence.setup.seed}: ${rules - broken.size} of ${rules} rules hold.`);
  const untried = Object.entries(coverageOf(evidence)).flatMap(([what, count]) => (count === 0 ? what : []));
  return { broken, untried, figures: figuresOf(evidence), report: lines.join("\n") };
}
