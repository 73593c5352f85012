import { keyedDigest } from "../../base/keyed-digest.ts";
import type { Charge, RateLimited } from "../../budgets/kinds.ts";
import { withSharedBudgets } from "../../budgets/spend.ts";
import type { Settings } from "../../config/settings.ts";
import { LOCKED } from "../../db/batcher.ts";
import type { Services } from "../../services.ts";

/** How far the guesser has come: to the password, past it, or into a session. */
export type Step = "password" | "code" | "session";

type Guess = {
  step: Step;
  account: string;
  ipDigest: string;
  /** Where the account's owner has signed in with this browser before. */
  browserId?: string;
};

/** Each kind of guesser has budgets apart, so that none can spend those of one who has proven more. */
export function chargesOf(settings: Settings, { step, ipDigest, browserId, ...guess }: Guess): Charge[] {
  const account = keyedDigest(settings.POSTPROOF_SECRET[0], `account:${guess.account}`);
  if (browserId) {
    return [
      { kind: "sign_in", subject: `${browserId}:${account}` },
      { kind: "sign_in_total", subject: `known:${account}` },
    ];
  }
  if (step !== "password") return [{ kind: "sign_in", subject: `${step}:${account}` }];
  return [
    { kind: "sign_in", subject: `${ipDigest}:${account}` },
    { kind: "sign_in_total", subject: ipDigest },
    { kind: "sign_in_total", subject: account },
  ];
}

/** Counts a guess before it is looked at, so that racing guesses cannot outrun the budget, and hands it back if it was right. */
export async function withinSignInBudget<Result extends { ok: boolean }>(
  services: Services,
  charges: Charge[],
  attempt: () => Promise<Result>,
): Promise<Result | RateLimited> {
  const refusal = await withSharedBudgets(services, charges, (budgets) => budgets.spend(charges));
  if (refusal === LOCKED) throw new Error("a budget that is not shared was spent outside a set");
  if (refusal) {
    services.counters.add("request.refused", refusal.budget);
    return refusal;
  }
  const result = await attempt();
  if (result.ok) await withSharedBudgets(services, charges, (budgets) => budgets.handBack(charges));
  return result;
}
