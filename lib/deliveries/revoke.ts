import { type AttemptStatus, isFinal, UNFINISHED } from "../contract/states.ts";
import { a } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { listOf, pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import type { Ending } from "./transitions.ts";

export type RevokeReason = "superseded" | "replaced" | "cancelled" | "verified";

const REVOKE = statement(
  { takes: { revoked: recordset(pick(a, "id", "reason")), from: listOf(a.status) } },
  ({ revoked, from }) => `
    update postproof.verification_attempts a
    set status = 'revoked', reason = revoked.reason, seed = null, expires_at = least(a.expires_at, now())
    from ${revoked} where a.id = revoked.id and a.status = any(${from})`,
);

/** Each status was read under its user's lock. So it is known which attempts move, and this costs no round trip. */
export function revokeAttempts(
  services: Services,
  tx: Transaction,
  endings: (Ending<RevokeReason> & { attempt: { status: AttemptStatus } })[],
) {
  const moving = endings.filter(({ attempt }) => !isFinal(attempt.status));
  if (moving.length === 0) return;
  tx.write(REVOKE, {
    revoked: moving.map(({ attempt, reason }) => ({ id: attempt.id, reason })),
    from: UNFINISHED,
  });
  recordEvents(
    services,
    tx,
    moving.map((ending) => ({ ...ending, type: "attempt.revoked" })),
  );
}
