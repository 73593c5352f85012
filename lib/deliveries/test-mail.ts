import { randomUUID } from "node:crypto";
import { and, eq, gt, like, sql } from "drizzle-orm";
import type { BounceReason, ReportType } from "../contract/states.ts";
import type { Sql } from "../db/database.ts";
import { counters } from "../db/schema/history.ts";
import type { Report } from "../providers/report.ts";

// The doctor's mail has no attempt, so its reports are noted among the counters of the minute, which retention purges.
const COUNTER = "test_mail.reported";
// No attempt's ID has this prefix: those begin with a timestamp, which takes thousands of years to reach it.
const PREFIX = "d0c70000";
const TEST_MAIL_ID = new RegExp(`^<?(${PREFIX}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:@|$)`);

export const newTestMailId = () => PREFIX + randomUUID().slice(PREFIX.length);

/** Notes a report that is about a mail of the doctor's, and says whether it was one. */
export async function noteIfOfTestMail(db: Sql, report: Report): Promise<boolean> {
  const id = TEST_MAIL_ID.exec(report.attemptId ?? report.messageId ?? "")?.[1];
  if (!id) return false;
  const label = [id, report.type, report.reason ?? ""].join(" ");
  await db.orm
    .insert(counters)
    .values({ minute: sql`date_trunc('minute', now())`, name: COUNTER, label, count: 1 })
    .onConflictDoNothing();
  return true;
}

/** What providers have said of a test mail in the last hour. */
export async function readTestMailReports(db: Sql, id: string) {
  const isRecent = gt(counters.minute, sql`now() - interval '1 hour'`);
  const rows = await db.orm
    .select({ label: counters.label })
    .from(counters)
    .where(and(isRecent, eq(counters.name, COUNTER), like(counters.label, `${id} %`)));
  return rows.map(({ label }) => {
    const [, type, reason] = label.split(" ");
    return { type: type as ReportType, reason: reason as BounceReason | "" };
  });
}
