import { maskAddress } from "../../base/address.ts";
import { type AppScope, DEFAULT_APP } from "../../base/caller.ts";
import type { BudgetKind } from "../../budgets/kinds.ts";
import { b, OPEN_WINDOWS } from "../../budgets/rows.ts";
import type { Transaction } from "../../db/database.ts";
import { columnsOf, int, listOf, pick, timestamp } from "../../db/fields.ts";
import { refusals } from "../../db/schema/history.ts";
import { statement } from "../../db/statement.ts";
import { RANKING_SIZE, readLatestAttempts, SAMPLE_SIZE, sampleOf } from "./latest.ts";

/** `calls` counts those that got through, and `refused` the rest. `search` is the console's search for them. */
type Busy = { name: string; calls: number; refused: number; search: string | null };

const PER_IP: BudgetKind[] = ["request_per_ip", "confirm_per_ip"];

// Refusals fill a ring of slots. Counting down from the sequence's last value, and then from the top, gives the newest first.
const LATEST_REFUSALS = statement(
  {
    takes: { apps: listOf(columnsOf(refusals).app), seconds: int() },
    gives: pick(columnsOf(refusals, "r"), "addressKey", "maskedEmail", "domain", "ipDigest", "at", "detail"),
  },
  ({ apps, seconds }, columns) => {
    const slots = (comparison: string) => `(
      select * from postproof.refusals where slot ${comparison} (select last_value from postproof.refusal_slots)
        and app = any(${apps}) and at > now() - ${seconds} * interval '1 second'
      order by slot desc limit ${SAMPLE_SIZE})`;
    return `select ${columns} from (${slots("<=")} union all ${slots(">")}) r order by r.at desc limit ${SAMPLE_SIZE}`;
  },
);

/** The reverse of `subjectIn`. */
const APP_OF_BUDGET = `coalesce(nullif(split_part(subject, ':', -2), ''), '${DEFAULT_APP}')`;

/** What the latest callers have used of their budgets, whose windows last at most `seconds`. */
const CALLERS_USE = statement(
  {
    takes: { apps: listOf(columnsOf(refusals).app), families: listOf(b.family), seconds: int() },
    gives: {
      ipDigest: b.subject,
      used: int("max(win.used)"),
      since: timestamp("min(win.resets_at - win.seconds * interval '1 second')"),
    },
  },
  ({ apps, families, seconds }, columns) => `
    select ${columns} from (
      select * from postproof.budgets
      where resets_at > now() and resets_at <= now() + ${seconds} * interval '1 second'
        and family = any(${families}) and ${APP_OF_BUDGET} = any(${apps})
      order by resets_at desc limit ${SAMPLE_SIZE * 5}) b, lateral ${OPEN_WINDOWS} win
    group by b.subject, b.family`,
);

/** Sums the counts of each subject, and gives the busiest. */
function rank(counts: (Partial<Busy> & { subject: string | null })[]): Busy[] {
  const sums = new Map<string, Busy>();
  for (const { subject, name, calls = 0, refused = 0, search } of counts) {
    if (subject === null) continue;
    const sum = sums.get(subject) ?? { name: name ?? subject, calls: 0, refused: 0, search: search ?? null };
    sums.set(subject, { ...sum, calls: sum.calls + calls, refused: sum.refused + refused });
  }
  return [...sums.values()]
    .sort((x, y) => y.calls + y.refused - x.calls - x.refused || x.name.localeCompare(y.name))
    .slice(0, RANKING_SIZE);
}

/** The addresses, domains and callers with the most calls, among the latest. */
export async function readBusiest(tx: Transaction, apps: AppScope, seconds: number, callerSeconds: number) {
  const [mails, refused, uses] = await Promise.all([
    readLatestAttempts(tx, apps, seconds),
    tx.run(LATEST_REFUSALS, { apps, seconds }),
    tx.run(CALLERS_USE, { apps, families: PER_IP, seconds: callerSeconds }),
  ]);
  // Both of a caller's figures cover the same time: since the oldest of their open windows began.
  const sinceOf = new Map(
    uses.toSorted((x, y) => +y.since - +x.since).map((use) => [use.ipDigest, use.since]),
  );
  const ofCallers = refused.filter(({ ipDigest, at }) => at >= (sinceOf.get(ipDigest ?? "") ?? Infinity));
  return {
    mail_sample: sampleOf(mails.map(({ createdAt }) => createdAt)),
    refusal_sample: sampleOf(refused.map(({ at }) => at)),
    addresses: rank([
      ...mails.map(({ id, addressKey, email }) => ({
        subject: addressKey,
        name: maskAddress(email),
        calls: 1,
        search: `address:${id}`,
      })),
      ...refused.map((call) => ({ subject: call.addressKey, name: call.maskedEmail ?? "", refused: 1 })),
    ]),
    domains: rank([
      ...mails.map(({ domain }) => ({ subject: domain, calls: 1, search: domain })),
      ...refused.map(({ domain }) => ({ subject: domain, refused: 1, search: domain })),
    ]),
    callers: rank([
      ...uses.map(({ ipDigest, used }) => ({ subject: ipDigest, calls: used })),
      // A call that was refused for another cause has used the caller's budget, but did not get through.
      ...ofCallers.map(({ ipDigest, detail }) => ({
        subject: ipDigest,
        refused: 1,
        calls: PER_IP.some((kind) => kind === detail) ? 0 : -1,
      })),
    ]).map((caller) => ({ ...caller, name: caller.name.replace(/(\w{12})\w*$/, "$1") })),
  };
}
