import type { Charge, RateLimited } from "../../budgets/kinds.ts";
import { handBack, spendBudgets } from "../../budgets/spend.ts";
import type { Services } from "../../services.ts";
import { keyedDigest } from "../../verifications/proofs.ts";

/**
 * Counts a guess before it is looked at, so that racing guesses cannot outrun the budget, and hands it back
 * if it was right. The tight budget is one caller's on one account, so that one stranger cannot lock a person out.
 */
export async function withinSignInBudget<Result>(
  { db, settings, counters }: Services,
  guess: { ipDigest: string; account: string },
  attempt: () => Promise<Result>,
  wasRight: (result: Result) => boolean,
): Promise<Result | RateLimited> {
  const account = keyedDigest(settings.POSTPROOF_SECRET[0], `account:${guess.account}`);
  const charges: Charge[] = [
    { kind: "sign_in", subject: `${guess.ipDigest}:${account}` },
    { kind: "sign_in_total", subject: guess.ipDigest },
  ];
  if (guess.account) charges.push({ kind: "sign_in_total", subject: account });

  const refusal = await db.transaction((tx) => spendBudgets(settings, tx, charges));
  if (refusal) {
    counters.add("request.refused", refusal.budget);
    return refusal;
  }
  const result = await attempt();
  if (wasRight(result)) await db.transaction(async (tx) => handBack(settings, tx, charges));
  return result;
}
