import { newRowId } from "../base/ids.ts";
import { OUTBOX_EVENT_TYPE } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { type AttemptRef, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { mailJob } from "./policy.ts";

/** Writes the duty to send each new attempt: its outbox row, its job and its first two events. */
export async function enqueueMail(
  services: Services,
  tx: Transaction,
  mails: { attempt: AttemptRef; bulk: boolean; traceparent?: string }[],
) {
  if (mails.length === 0) return;
  const rows = mails.map(({ attempt, bulk, traceparent }) => ({
    outboxId: newRowId(),
    attemptId: attempt.id,
    bulk,
    traceparent,
    tries: 0,
  }));
  tx.write(
    `insert into postproof.email_outbox (id, event_type, aggregate_id, payload, bulk, traceparent)
       select "outboxId", '${OUTBOX_EVENT_TYPE}', "attemptId", jsonb_build_object('attempt_id', "attemptId"), bulk,
         traceparent
       from json_to_recordset($1) as m("outboxId" uuid, "attemptId" uuid, bulk boolean, traceparent text)`,
    [JSON.stringify(rows)],
  );
  recordEvents(
    services,
    tx,
    mails.flatMap(({ attempt }) => [
      { attempt, type: "attempt.created" },
      { attempt, type: "outbox.committed" },
    ]),
  );
  await services.queue.add(
    tx,
    "mail",
    rows.map((row) => mailJob(row)),
  );
}
