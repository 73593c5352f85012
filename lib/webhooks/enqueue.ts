import type { Caller } from "../base/caller.ts";
import { newRowId } from "../base/ids.ts";
import type { WebhookType } from "../contract/states.ts";
import { a } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { listOf, pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { type AttemptRef, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { w, webhookJob } from "./rows.ts";

/** An attempt that has just changed its status, under its user's lock. */
type Cause = { attempt: AttemptRef; caller?: Caller };

// This goes by status and not by the clock. An attempt that has run out unmarked causes the webhook once it is marked.
const LAST_TO_END = statement(
  { takes: { ids: listOf(a.id), type: w.type }, gives: pick(a, "id") },
  ({ ids, type }, columns) => `
    select distinct on (a.verification_id) ${columns} from postproof.verification_attempts a
    where a.id = any(${ids})
      and (select v.state from postproof.verifications v where v.id = a.verification_id) = 'open'
      and not (
        select bool_or(s.status in ('queued', 'sending', 'sent') or (s.status = 'failed' and s.reason = 'outcome_unknown'))
        from postproof.verification_attempts s where s.verification_id = a.verification_id)
      and (select true from postproof.webhook_outbox w where w.attempt_id = a.id and w.type = ${type}) is null
    order by a.verification_id, a.attempt_number desc`,
);

const INSERT = statement(
  { takes: { added: recordset(pick(w, "id", "attemptId", "type")) } },
  ({ added }) => `insert into postproof.webhook_outbox (id, attempt_id, type) select * from ${added}`,
);

/** `expired` and `undeliverable` speak of the whole verification, so only the attempt that ends last causes one. */
async function lastToEnd(tx: Transaction, type: WebhookType, causes: Cause[]) {
  const rows = await tx.run(LAST_TO_END, { ids: causes.map((cause) => cause.attempt.id), type });
  const causeOf = new Map(causes.map((cause) => [cause.attempt.id, cause]));
  return rows.flatMap((row) => causeOf.get(row.id) ?? []);
}

/** Writes the duty to tell the host app, in the transaction of the change. */
export async function enqueueWebhooks(
  services: Services,
  tx: Transaction,
  type: WebhookType,
  changes: Cause[],
) {
  const { apps } = services.settings;
  // An app that this process does not know may have a webhook, which then waits for a process that does.
  const all = changes.filter(
    ({ attempt: { app } }) => !apps.has(app) || apps.get(app)?.POSTPROOF_WEBHOOK_URL,
  );
  if (all.length === 0) return;
  const causes = type === "verification.verified" ? all : await lastToEnd(tx, type, all);
  if (causes.length === 0) return;

  const rows = causes.map(({ attempt }) => ({
    id: newRowId(),
    attemptId: attempt.id,
    app: attempt.app,
    type,
  }));
  tx.write(INSERT, { added: rows.map(({ id, attemptId }) => ({ id, attemptId, type })) });
  recordEvents(
    services,
    tx,
    causes.map(({ attempt, caller }) => ({ attempt, caller, type: "webhook.queued", reason: type })),
  );
  await services.queue.add(
    tx,
    "webhook",
    rows.map((row) => webhookJob(row)),
  );
}
