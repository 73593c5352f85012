import { maskAddress } from "../base/address.ts";
import type { AppScope } from "../base/caller.ts";
import { correlationAsGiven } from "../base/ids.ts";
import type { AttemptEntry } from "../contract/attempts.ts";
import { OUTBOX_EVENT_TYPE } from "../contract/states.ts";
import { a, e, o, v } from "../db/aliases.ts";
import type { Sql } from "../db/database.ts";
import { like, listOf, pick, type RowOf, rowsOf } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { attemptRef } from "../events/record.ts";
import { isSpent } from "./diagnosis/budget-use.ts";
import { circumstances } from "./diagnosis/circumstances.ts";
import { diagnose, isWaiting } from "./diagnosis/diagnose.ts";
import { type Routing, readRoutesOfApps } from "./installation.ts";

const stored = {
  ...pick(a, "id", "verificationId", "requestId", "attemptNumber", "status", "reason"),
  ...pick(a, "providerMessageId", "createdAt", "expiresAt"),
  ...pick(o, "aggregateId", "payload", "tries", "sentAt"),
  ...pick(v, "app", "email", "purpose"),
  correlationId: attemptRef.correlationId,
  outboxId: o.id,
  events: rowsOf(
    {
      ...pick(e, "type", "at"),
      correlation_id: like(
        a.correlationId,
        correlationAsGiven("coalesce(e.correlation_id, a.correlation_id)"),
      ),
      ...pick(e, "reason", "detail", "route"),
    },
    "from postproof.history e where e.attempt_id = a.id",
    "order by e.at, e.id",
  ),
};

/** One statement, so that each attempt's status, outbox row and events are of one moment. */
const SELECT = statement(
  { takes: { ids: listOf(a.id), apps: listOf(v.app) }, gives: { ...stored, ...circumstances } },
  ({ ids, apps }, columns) => `
    select ${columns} from postproof.verification_attempts a,
      lateral (select * from postproof.verifications where id = a.verification_id offset 0) v,
      lateral (select * from postproof.email_outbox where aggregate_id = a.id offset 0) o
    where a.id = any(${ids}) and v.app = any(${apps}) order by a.created_at, a.id`,
);

const entryOf = (row: RowOf<typeof stored>): Omit<AttemptEntry, "diagnosis"> => ({
  id: row.id,
  app: row.app,
  verification_id: row.verificationId,
  request_id: row.requestId,
  correlation_id: row.correlationId,
  purpose: row.purpose,
  attempt_number: row.attemptNumber,
  status: row.status,
  reason: row.reason,
  masked_email: maskAddress(row.email),
  provider_message_id: row.providerMessageId,
  created_at: row.createdAt.toISOString(),
  expires_at: row.expiresAt.toISOString(),
  outbox: {
    id: row.outboxId,
    event_type: OUTBOX_EVENT_TYPE,
    aggregate_id: row.aggregateId,
    payload: row.payload,
    tries: row.tries,
    sent_at: row.sentAt?.toISOString() ?? null,
  },
  events: row.events.map((event) => ({ ...event, at: new Date(event.at).toISOString() })),
});

/** These attempts with their diagnoses, oldest first. */
export async function readAttempts(
  sql: Sql,
  routing: Routing,
  apps: AppScope,
  ids: string[],
): Promise<AttemptEntry[]> {
  if (ids.length === 0) return [];
  const rows = await sql.run(SELECT, { ids, apps });
  const routesOf = await readRoutesOfApps(sql, routing, [
    ...new Set(rows.filter(isWaiting).map(({ app }) => app)),
  ]);
  return rows.map((row) => {
    const entry = entryOf(row);
    const codeBudgetIsSpent = isSpent(routing, row.app, "code_per_address", row.codeBudgetUse);
    return { ...entry, diagnosis: diagnose(entry, { ...row, codeBudgetIsSpent }, routesOf(row.app)) };
  });
}
