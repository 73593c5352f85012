import type { Sample } from "../../../../lib/history/dashboards/latest.ts";
import { formatCount, formatMoment } from "../components/basics.tsx";

/** Says which records a figure comes from. */
export function describeSample({ count, since }: Sample, records: "mails" | "refusals") {
  if (!since) return `all ${records} in this period (${formatCount(count)})`;
  return `the latest ${formatCount(count)} ${records}, since ${formatMoment(since)}`;
}
