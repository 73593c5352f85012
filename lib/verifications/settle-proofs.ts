import type { Caller } from "../base/caller.ts";
import { recipientCharges } from "../budgets/kinds.ts";
import { refundBudgets } from "../budgets/refund.ts";
import type { Transaction } from "../db/database.ts";
import { revokeAttempts } from "../deliveries/revoke.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";
import type { Candidate } from "./candidates.ts";
import { closeVerifications } from "./close.ts";
import { siblingsOf } from "./locate.ts";
import { enqueueNotices } from "./notices.ts";
import { areRivals, isEndedByProof } from "./purposes.ts";

type Success = Candidate & { caller: Caller };

/** Writes all that follows from each success. It leaves with the statement that consumes the proofs. */
export async function settleProofs(services: Services, tx: Transaction, successes: Success[]) {
  endOthers(services, tx, successes);
  refundBudgets(
    tx,
    successes.flatMap((success) =>
      siblingsOf(success).flatMap(({ askedWithKey, createdAt }) =>
        askedWithKey === null
          ? []
          : { charges: recipientCharges(success.target, askedWithKey), spentAt: createdAt },
      ),
    ),
  );
  await Promise.all([
    enqueueNotices(
      services,
      tx,
      successes.flatMap(({ target, attempt: { formerEmail } }) =>
        formerEmail ? { target, formerEmail } : [],
      ),
    ),
    enqueueWebhooks(
      services,
      tx,
      "verification.verified",
      successes.map(({ target, attempt, caller }) => ({
        attempt: attempt.verificationId === target.verificationId ? attempt : target,
        caller,
      })),
    ),
  ]);
}

function endOthers(services: Services, tx: Transaction, successes: Success[]) {
  const endings = successes.flatMap(({ caller, attempts, attempt: spent, target }) =>
    attempts
      .filter((attempt) => isEndedByProof(attempt, target))
      .map((attempt) => ({
        // The spent one is not revoked. But where it is another request's, that request ends like the rest.
        attempt: attempt === spent ? { ...attempt, status: "confirmed" as const } : attempt,
        caller,
        reason: areRivals(attempt, target) ? ("verified" as const) : ("replaced" as const),
        isSibling: attempt.verificationId === target.verificationId,
      })),
  );
  revokeAttempts(
    services,
    tx,
    endings.filter((one) => one.isSibling),
  );
  closeVerifications(
    services,
    tx,
    endings.filter((one) => !one.isSibling).map((one) => ({ ...one, state: "replaced" })),
  );
}
