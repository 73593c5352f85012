import { newRowId } from "../base/ids.ts";
import { OUTBOX_EVENT_TYPE } from "../contract/states.ts";
import { o } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { type AttemptRef, announceEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { mailJob } from "./policy.ts";

const INSERT = statement(
  { takes: { added: recordset(pick(o, "id", "aggregateId", "bulk", "traceparent")) } },
  ({ added }) => `
    insert into postproof.email_outbox (id, aggregate_id, bulk, traceparent, event_type, payload)
    select *, '${OUTBOX_EVENT_TYPE}', jsonb_build_object('attempt_id', "aggregateId") from ${added}`,
);

/** Writes the duty to send each new attempt: its outbox row and its job. */
export async function enqueueMail(
  services: Services,
  tx: Transaction,
  mails: { attempt: AttemptRef; bulk: boolean; traceparent?: string; reason?: "notice" }[],
) {
  if (mails.length === 0) return;
  const rows = mails.map((mail) => ({ ...mail, outboxId: newRowId() }));
  tx.write(INSERT, {
    added: rows.map(({ outboxId, attempt, bulk, traceparent }) => ({
      id: outboxId,
      aggregateId: attempt.id,
      bulk,
      traceparent,
    })),
  });
  announceEvents(
    services,
    tx,
    mails.flatMap(({ attempt, reason }) => [
      { attempt, type: "attempt.created", reason },
      { attempt, type: "outbox.committed" },
    ]),
  );
  await services.queue.add(
    tx,
    "mail",
    rows.map(({ outboxId, attempt: { id, app, domain }, bulk }) =>
      mailJob({ outboxId, id, app, domain, bulk, tries: 0 }),
    ),
  );
}
