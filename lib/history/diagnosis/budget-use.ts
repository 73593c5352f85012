import { SETTING_OF_KIND } from "../../budgets/kinds.ts";
import { b } from "../../budgets/windows.ts";
import { pick, rowsOf, type ValueOf } from "../../db/fields.ts";
import type { Routing } from "../installation.ts";

/** The open windows of one budget of any of these subjects. `offset 0` keeps the planner off the index by time. */
export const budgetUse = (subjects: string, kind: string) =>
  rowsOf(
    pick(b, "windowSeconds", "used"),
    `from (select * from postproof.budgets where subject = any(array[${subjects}]) offset 0) b
     where b.kind::text = ${kind} and b.resets_at > now()`,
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
    use.some(({ windowSeconds, used }) => windowSeconds === seconds && used >= count),
  );
}
