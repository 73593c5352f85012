import type { Caller } from "../../base/caller.ts";
import type { SuppressionReason } from "../../contract/states.ts";
import { a } from "../../db/aliases.ts";
import type { Transaction } from "../../db/database.ts";
import { columnsOf, int, pick } from "../../db/fields.ts";
import { suppressions } from "../../db/schema/providers.ts";
import { recordset, statement } from "../../db/statement.ts";
import { type AttemptRef, recordEvents } from "../../events/record.ts";
import type { Services } from "../../services.ts";

export type SuppressionCause = {
  attempt: AttemptRef;
  reason: SuppressionReason;
  /** Must be scrubbed already. */
  detail?: string;
  caller?: Caller;
};

export const DAYS_SETTING = {
  mailbox_unknown: "POSTPROOF_SUPPRESS_DEAD_DAYS",
  complaint: "POSTPROOF_SUPPRESS_COMPLAINT_DAYS",
} as const;

/** An SQL expression: why the address with this key gets no mail now, or null. It is planned through the key. */
export const suppressionReasonOf = (keyColumn: string) =>
  `(select case when s.expires_at > now() then s.reason end from postproof.suppressions s where s.address_key = ${keyColumn})`;

const SUPPRESS = statement(
  {
    takes: {
      causes: recordset({ id: a.id, ...pick(columnsOf(suppressions), "reason", "detail"), days: int() }),
    },
  },
  ({ causes }) => `
    insert into postproof.suppressions as s (address_key, reason, detail, attempt_id, expires_at)
    select distinct on (v.address_key) v.address_key, reason, detail, id, now() + days * interval '24 hours'
    from ${causes}, lateral (
      select address_key from postproof.verifications
      where id = (select verification_id from postproof.verification_attempts where id = causes.id) limit 1) v
    order by v.address_key, days desc
    on conflict (address_key) do update set reason = excluded.reason, detail = excluded.detail,
      attempt_id = excluded.attempt_id, created_at = excluded.created_at, expires_at = excluded.expires_at
    where excluded.expires_at > s.expires_at`,
);

/** Stops mail to each attempt's address. Of two suppressions, the one that ends later stands. The users are locked. */
export function suppressAddresses(services: Services, tx: Transaction, all: SuppressionCause[]) {
  const { apps, defaultApp } = services.settings;
  const causes = all
    .map((cause) => ({
      ...cause,
      days: (apps.get(cause.attempt.app) ?? defaultApp)[DAYS_SETTING[cause.reason]],
    }))
    .filter(({ days }) => days > 0);
  if (causes.length === 0) return;
  const rows = causes.map(({ attempt: { id }, reason, detail, days }) => ({ id, reason, detail, days }));
  tx.write(SUPPRESS, { causes: rows });
  recordEvents(
    services,
    tx,
    causes.map(({ days, ...cause }) => ({
      ...cause,
      type: "address.suppressed",
      detail: `For ${days} ${days === 1 ? "day" : "days"}`,
    })),
  );
}
