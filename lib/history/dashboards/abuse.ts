import { maskAddress } from "../../base/address.ts";
import { isBudgetKind } from "../../budgets/kinds.ts";
import type { Range } from "../../contract/console.ts";
import { REFUSAL_SLOTS } from "../../db/schema/history.ts";
import type { Services } from "../../services.ts";
import { LATEST_ATTEMPTS, SAMPLE_SIZE } from "./latest.ts";
import { readCounters, secondsOf } from "./series.ts";

/** `calls` got through and `refused` did not. `search` is what finds them. */
type Busy = { name: string; calls: number; refused: number; search: string | null };

// Refusals fill a ring of slots in turn, so the latest are those up to the sequence's last value.
const LATEST_REFUSALS = `(select r.* from postproof.refusal_slots s, generate_series(0, ${SAMPLE_SIZE - 1}) back,
    lateral (select * from postproof.refusals where slot = (s.last_value - 1 - back + ${REFUSAL_SLOTS}) % ${REFUSAL_SLOTS} + 1 limit 1) r
    where r.at > now() - $1::int * interval '1 second') r`;

const busiest = (rows: string) =>
  `select coalesce(json_agg(top), '[]') from (
     select max(name) as name, sum(calls)::int as calls, sum(refused)::int as refused, max(search) as search
     from (${rows}) rows (key, name, calls, refused, search) where key is not null
     group by key order by sum(calls + refused) desc, key limit 10) top`;

const RANKINGS = `with mails as materialized (select a.id, v.address_key, v.email, v.domain from ${LATEST_ATTEMPTS}),
    refused as materialized (select * from ${LATEST_REFUSALS}),
    counted as (
      select subject, kind, max(used) as used from (
        select * from postproof.budgets where resets_at > now() and resets_at <= now() + $2::int * interval '1 second'
        order by resets_at desc limit ${SAMPLE_SIZE * 5}) open
      where kind in ('request_per_ip', 'confirm_per_ip') group by subject, kind)
  select
    (${busiest(`select address_key, email, 1, 0, 'address:' || id from mails
       union all select address_key, masked_email, 0, 1, null from refused`)}) as addresses,
    (${busiest(`select domain, domain, 1, 0, domain from mails
       union all select domain, domain, 0, 1, domain from refused`)}) as domains,
    (${busiest(`select subject, left(subject, 12), used, 0, null from counted
       union all select caller_key, left(caller_key, 12), 0, 1, null from refused`)}) as callers`;

// People mistype a code or two. A step with this many, and this far above the usual, is a program.
const MIN_BURST = 20;
const BURST_FACTOR = 5;

export type Abuse = Awaited<ReturnType<typeof readAbuse>>;

export async function readAbuse({ db, settings }: Services, range: Range) {
  const perCaller = [...settings.POSTPROOF_LIMIT_REQUEST_PER_IP, ...settings.POSTPROOF_LIMIT_CONFIRM_PER_IP];
  const callerSeconds = Math.max(...perCaller.map((limit) => limit.seconds));
  const [counters, [rankings]] = await Promise.all([
    readCounters(db, range),
    db.transaction((tx) =>
      tx.query<Record<"addresses" | "domains" | "callers", Busy[]>>(RANKINGS, [
        secondsOf(range),
        callerSeconds,
      ]),
    ),
  ]);
  const rejected =
    (...labels: string[]) =>
    ({ name, label }: { name: string; label: string }) =>
      name === "token.rejected" && labels.includes(label);
  const bad_tokens = counters.series({
    made_up: rejected("malformed", "unknown"),
    wrong_code: rejected("wrong_code", "code_budget_spent"),
    dead: rejected("expired", "used", "revoked"),
  });
  const steps = bad_tokens.map(({ at, made_up, wrong_code }) => ({ at, count: made_up + wrong_code }));
  const usual = steps.map(({ count }) => count).sort((a, b) => a - b)[steps.length >> 1] ?? 0;
  const codeRefusals = counters.totals("token.rejected").filter(({ label }) => label === "code_budget_spent");

  return {
    budgets: [
      ...counters.totals("request.refused").filter(({ label }) => isBudgetKind(label)),
      ...codeRefusals.map(({ count }) => ({ label: "code_per_address", count })),
    ].sort((a, b) => b.count - a.count),
    addresses: (rankings?.addresses ?? []).map((row) => ({ ...row, name: maskAddress(row.name) })),
    domains: rankings?.domains ?? [],
    callers: rankings?.callers ?? [],
    caller_seconds: callerSeconds,
    bad_tokens,
    bursts: steps.filter(({ count }) => count >= Math.max(MIN_BURST, usual * BURST_FACTOR)).reverse(),
    sample_size: SAMPLE_SIZE,
  };
}
