import type { AppScope } from "../../base/caller.ts";
import type { Range } from "../../contract/console.ts";
import type { Installation } from "../installation.ts";
import { readBusiest } from "./busiest.ts";
import { funnelOf } from "./funnel.ts";
import { readLatestAttempts, SAMPLE_SIZE } from "./latest.ts";
import { worstDomains } from "./overview.ts";
import { secondsOf } from "./series.ts";

// For some of the apps. Counters, the queue and the routes sum all apps, so they are left out.

export type OverviewOfApps = Awaited<ReturnType<typeof readOverviewOfApps>>;
export type AbuseOfApps = Awaited<ReturnType<typeof readAbuseOfApps>>;

export async function readOverviewOfApps({ db }: Installation, apps: AppScope, range: Range) {
  const latest = await db.transaction((tx) => readLatestAttempts(tx, apps, secondsOf(range)));
  return { domains: worstDomains(latest), funnel: funnelOf(latest), sample_size: SAMPLE_SIZE };
}

export async function readAbuseOfApps({ db }: Installation, apps: AppScope, range: Range) {
  const { addresses, domains } = await db.transaction((tx) => readBusiest(tx, apps, secondsOf(range), 0));
  return { addresses, domains, sample_size: SAMPLE_SIZE };
}
