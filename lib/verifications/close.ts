import type { Caller } from "../base/caller.ts";
import type { VerificationState } from "../contract/states.ts";
import { v } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { type RevokeReason, revokeAttempts } from "../deliveries/revoke.ts";
import type { Services } from "../services.ts";
import type { StoredAttempt } from "./attempts-of-users.ts";

/** An attempt whose verification ends. */
export type Closing = {
  attempt: StoredAttempt;
  state: Extract<VerificationState, "cancelled" | "replaced">;
  reason: RevokeReason;
  caller: Caller;
};

const CLOSE = statement(
  { takes: { closed: recordset(pick(v, "id", "state")) } },
  ({ closed }) => `
    update postproof.verifications v set state = closed.state, closed_at = clock_timestamp()
    from ${closed} where v.id = closed.id and v.state = 'open'`,
);

/** Ends open verifications for good, expired ones too: their links die, and no resend revives them. */
export function closeVerifications(services: Services, tx: Transaction, closings: Closing[]) {
  const open = closings.filter(({ attempt }) => attempt.verificationState === "open");
  if (open.length === 0) return;
  const states = new Map(open.map(({ attempt, state }) => [attempt.verificationId, state]));
  tx.write(CLOSE, { closed: [...states].map(([id, state]) => ({ id, state })) });
  revokeAttempts(services, tx, open);
}
