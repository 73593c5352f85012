import type { AppScope } from "../../base/caller.ts";
import { type BudgetKind, SETTING_OF_KIND } from "../../budgets/kinds.ts";
import type { RefusalEntry } from "../../contract/attempts.ts";
import { a } from "../../db/aliases.ts";
import type { Sql } from "../../db/database.ts";
import {
  bool,
  columnsOf,
  float,
  int,
  like,
  listOf,
  nullable,
  pick,
  type RowOf,
  selected,
  text,
} from "../../db/fields.ts";
import { refusals } from "../../db/schema/history.ts";
import { statement } from "../../db/statement.ts";
import { VERIFICATIONS_WITH_ATTEMPTS } from "../../verifications/attempts-of-users.ts";
import { budgetUse, isSpent } from "../diagnosis/budget-use.ts";
import { diagnoseRefusal } from "../diagnosis/refusal.ts";
import type { Routing } from "../installation.ts";
import type { Query } from "./find.ts";
import { REFUSAL_SOURCES } from "./sources.ts";
import type { Term } from "./terms.ts";

/** `attempt_id` is the latest mail to the same address, through which its budgets can be reset. */
export type Refusal = RefusalEntry & {
  id: number;
  attempt_id: string | null;
  has_reopened: boolean;
  is_overtaken: boolean;
};

/** The budgets whose subject a refusal keeps, so that it is known whether they are still spent. */
const KNOWN_BY_SUBJECT: BudgetKind[] = [
  "mail_per_address_with_key",
  "mail_per_address_without_key",
  "resend",
  "request_per_ip",
  "confirm_per_ip",
];

const r = columnsOf(refusals, "r");
const gives = {
  ...pick(r, "app", "at", "reason", "detail"),
  id: r.slot,
  correlation_id: r.correlationId,
  masked_email: r.maskedEmail,
  use: budgetUse(`${selected(r.addressKey).sql}, r.verification_id::text, r.caller_key`, "r.detail"),
  age_seconds: float("date_part('epoch', now() - r.at)"),
  was_reset: bool(`r.detail like 'mail_per_inbox%' and exists (
    select from ${VERIFICATIONS_WITH_ATTEMPTS},
      lateral (select type, at from postproof.events where attempt_id = a.id offset 0) e
    where v.address_key = r.address_key and e.type = 'budgets.reset' and e.at > r.at offset 0)`),
  /** The address has since been proven, or got another mail. */
  is_overtaken: bool(`coalesce((
    select bool_or((v.state = 'verified' and (v.closed_at > r.at or v.id = r.verification_id)) or r.at < (
      select max(a.created_at) from postproof.verification_attempts a where a.verification_id = v.id))
    from postproof.verifications v where v.address_key = r.address_key), false)`),
  attempt_id: nullable(
    like(
      a.id,
      `select (select a.id from postproof.verification_attempts a where a.verification_id = v.id
               order by a.attempt_number desc limit 1)
       from postproof.verifications v where v.address_key = r.address_key
       order by (v.state = 'verified' and v.closed_at > r.at) desc, v.created_at > r.at desc,
         v.id = r.verification_id desc, v.created_at desc limit 1`,
    ),
  ),
};

function hasReopened(routing: Routing, { reason, detail, app, ...since }: RowOf<typeof gives>) {
  if (reason !== "rate_limited" || !detail || !Object.hasOwn(SETTING_OF_KIND, detail)) return false;
  const kind = detail as keyof typeof SETTING_OF_KIND;
  if (KNOWN_BY_SUBJECT.includes(kind)) return !isSpent(routing, app, kind, since.use);
  const limits = routing.apps.get(app)?.[SETTING_OF_KIND[kind]] ?? [];
  return since.was_reset || limits.every(({ seconds }) => seconds < since.age_seconds);
}

const filters = {
  domain: r.domain,
  from: nullable(text()),
  until: nullable(text()),
  lastSeconds: nullable(int()),
};
export type RefusalFilters = Pick<Query, keyof typeof filters>;

const LATEST = new Map(
  Object.entries(REFUSAL_SOURCES).map(([kind, condition]) => [
    kind,
    statement(
      { takes: { value: text(), count: int(), apps: listOf(r.app), ...filters }, gives },
      ({ value, count, apps, domain, from, until, lastSeconds }, columns) => `select ${columns} from (
        select * from postproof.refusals where ${condition(value)} and app = any(${apps})
          and (${domain} is null or domain = ${domain})
          and at between greatest(${from}::timestamptz, now() - ${lastSeconds} * interval '1 second', '-infinity')
            and coalesce(${until}::timestamptz, 'infinity')
        order by at desc limit ${count}) r
        order by r.at desc`,
    ),
  ]),
);

/** The latest `count` calls that were turned away and match any term, newest first. */
export async function findRefusals(
  sql: Sql,
  routing: Routing,
  apps: AppScope,
  terms: Term[],
  count: number,
  { domain, from, until, lastSeconds }: RefusalFilters = {},
): Promise<Refusal[]> {
  const lists = await Promise.all(
    terms.map(({ kind, value }) => {
      const latest = LATEST.get(kind);
      return latest ? sql.run(latest, { value, count, apps, domain, from, until, lastSeconds }) : [];
    }),
  );
  return [...new Map(lists.flat().map((row) => [row.id, row])).values()]
    .sort((x, y) => y.at.getTime() - x.at.getTime())
    .slice(0, count)
    .map((stored) => {
      const { use, age_seconds, was_reset, ...row } = stored;
      const refusal = { ...row, has_reopened: hasReopened(routing, stored) };
      return { ...refusal, at: row.at.toISOString(), diagnosis: diagnoseRefusal(refusal) };
    });
}
