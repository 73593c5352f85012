import type { AppScope } from "../../base/caller.ts";
import { isBudgetKind } from "../../budgets/kinds.ts";
import type { Range } from "../../contract/console.ts";
import type { Services } from "../../services.ts";
import { readBusiest } from "./busiest.ts";
import { readCounters, secondsOf } from "./series.ts";

// People mistype a code or two. A step with this many, and this far above the usual, is a program.
const MIN_BURST = 20;
const BURST_FACTOR = 5;

export type Abuse = Awaited<ReturnType<typeof readAbuse>>;

export async function readAbuse({ db, settings }: Services, range: Range, only?: AppScope) {
  const perCaller = [...settings.apps.values()].flatMap((app) => [
    ...app.POSTPROOF_LIMIT_REQUEST_PER_IP,
    ...app.POSTPROOF_LIMIT_CONFIRM_PER_IP,
  ]);
  const callerSeconds = Math.max(...perCaller.map((limit) => limit.seconds));
  const [counters, busiest] = await Promise.all([
    readCounters(db, range, only),
    db.transaction((tx) =>
      readBusiest(tx, only ?? [...settings.apps.keys()], secondsOf(range), callerSeconds),
    ),
  ]);
  const rejected =
    (...labels: string[]) =>
    ({ name, label }: { name: string; label: string }) =>
      name === "token.rejected" && labels.includes(label);
  const bad_tokens = counters.series({
    made_up: rejected("malformed", "unknown"),
    wrong_code: rejected("wrong_code", "code_budget_spent"),
    // The opening of a live link has no label.
    dead: (counter) =>
      rejected("expired", "used", "revoked")(counter) ||
      (counter.name === "link.opened" && counter.label !== ""),
  });
  const steps = bad_tokens.map(({ at, made_up, wrong_code }) => ({ at, count: made_up + wrong_code }));
  const usual = steps.map(({ count }) => count).sort((a, b) => a - b)[steps.length >> 1] ?? 0;
  const codeRefusals = counters.totals("token.rejected").filter(({ label }) => label === "code_budget_spent");

  return {
    budgets: [
      ...counters.totals("request.refused").filter(({ label }) => isBudgetKind(label)),
      ...codeRefusals.map(({ count }) => ({ label: "code_per_address", count })),
    ].sort((a, b) => b.count - a.count),
    ...busiest,
    caller_seconds: callerSeconds,
    bad_tokens,
    bursts: steps.filter(({ count }) => count >= Math.max(MIN_BURST, usual * BURST_FACTOR)).reverse(),
  };
}
