import type { Caller } from "../base/caller.ts";
import type { AttemptStatus } from "../contract/states.ts";
import { o } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { listOf } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import type { AttemptRef } from "../events/record.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";
import { revokeAttempts } from "./revoke.ts";
import { failAttempts } from "./transitions.ts";

export type Overtaken = {
  attempt: AttemptRef & { status: AttemptStatus; uncertainTries: number };
  caller?: Caller;
  route?: string;
};

/** Ends the delivery of attempts that a newer one of the same user has overtaken, with no claim left on them. */
export async function giveUpOvertaken(services: Services, tx: Transaction, overtaken: Overtaken[]) {
  // A mail that may have arrived keeps its link.
  const mayHaveArrived = overtaken.filter(({ attempt }) => attempt.uncertainTries > 0);
  const neverLeft = overtaken.filter(({ attempt }) => attempt.uncertainTries === 0);
  revokeAttempts(
    services,
    tx,
    neverLeft.map((ending) => ({ ...ending, reason: "superseded" })),
  );
  await Promise.all([
    failAttempts(
      services,
      tx,
      mayHaveArrived.map((ending) => ({ ...ending, reason: "outcome_unknown" })),
    ),
    // Where the newer attempt is of another verification, this one has run out.
    enqueueWebhooks(services, tx, "verification.expired", neverLeft),
  ]);
}

const MARK_LAST_TRY = statement(
  { takes: { ids: listOf(o.aggregateId) } },
  ({ ids }) => `update postproof.email_outbox set last_try = true where aggregate_id = any(${ids})`,
);

/** No further try of these attempts starts. One that is under way runs to its end. */
export async function endTries(services: Services, tx: Transaction, overtaken: Overtaken[]) {
  const claimedIds = overtaken
    .filter(({ attempt }) => attempt.status === "sending")
    .map(({ attempt }) => attempt.id);
  if (claimedIds.length > 0) tx.write(MARK_LAST_TRY, { ids: claimedIds });
  await giveUpOvertaken(
    services,
    tx,
    overtaken.filter(({ attempt }) => attempt.status === "queued"),
  );
}
