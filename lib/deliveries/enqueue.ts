import { OUTBOX_EVENT_TYPE } from "../contract/states.ts";
import { o } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { type AttemptRef, announceEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { mailJob } from "./policy.ts";

const INSERT = statement(
  { takes: { added: recordset(pick(o, "id", "bulk", "traceparent")) } },
  ({ added }) => `
    insert into postproof.email_outbox (id, bulk, traceparent, aggregate_id, event_type, payload)
    select *, id, '${OUTBOX_EVENT_TYPE}', jsonb_build_object('attempt_id', id) from ${added}`,
);

/** Writes the duty to send each new attempt: its outbox row and its job. */
export async function enqueueMail(
  services: Services,
  tx: Transaction,
  mails: { attempt: AttemptRef; bulk: boolean; traceparent?: string; reason?: "notice" }[],
) {
  if (mails.length === 0) return;
  tx.write(INSERT, {
    added: mails.map(({ attempt, bulk, traceparent }) => ({ id: attempt.id, bulk, traceparent })),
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
    mails.map(({ attempt: { id, app, domain }, bulk }) =>
      mailJob({ outboxId: id, id, app, domain, bulk, tries: 0 }),
    ),
  );
}
