import { SETTING_OF_KIND } from "../../budgets/kinds.ts";
import { OPEN_WINDOWS, win } from "../../budgets/rows.ts";
import { pick, rowsOf, type ValueOf } from "../../db/fields.ts";
import type { Routing } from "../installation.ts";

/** The open windows of one budget of any of these subjects. */
export const budgetUse = (subjects: string, kind: string) =>
  rowsOf(
    pick(win, "seconds", "used"),
    `from postproof.budgets b, lateral ${OPEN_WINDOWS} win
     where b.subject = any(array[${subjects}]) and win.kind::text = ${kind}`,
  );

/** Whether the budget would turn a call away now. A reset or time may have reopened it since it last did. */
export function isSpent(
  routing: Routing,
  app: string,
  kind: keyof typeof SETTING_OF_KIND,
  use: ValueOf<ReturnType<typeof budgetUse>>,
) {
  const limits = routing.apps.get(app)?.[SETTING_OF_KIND[kind]] ?? [];
  return limits.some(({ count, seconds }) =>
    use.some((window) => window.seconds === seconds && window.used >= count),
  );
}
