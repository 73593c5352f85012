import type { Caller } from "../base/caller.ts";
import { appOf } from "../config/apps.ts";
import { isFinal, type Purpose } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { endTries } from "../deliveries/end-tries.ts";
import { revokeAttempts } from "../deliveries/revoke.ts";
import type { Services } from "../services.ts";
import type { StoredAttempt } from "./attempts-of-users.ts";
import { closeVerifications } from "./close.ts";
import { areRivals } from "./purposes.ts";

/** An attempt whose user has just got a newer one, of `verification`. */
type Older = {
  attempt: StoredAttempt;
  verification: { id: string; purpose: Purpose; addressKey: string };
  caller: Caller;
};

/** What a new attempt does to its user's older ones. */
export async function overtakeOlder(services: Services, tx: Transaction, older: Older[]) {
  const {
    replaced = [],
    superseded = [],
    kept = [],
  } = Object.groupBy(older, ({ attempt, verification }) => {
    if (!areRivals(attempt, verification)) return "apart";
    if (attempt.addressKey !== verification.addressKey) return "replaced";
    if (isFinal(attempt.status)) return "over";
    const supersedes = appOf(services.settings, attempt.app).POSTPROOF_RESEND_POLICY === "supersede";
    return supersedes && attempt.verificationId === verification.id ? "superseded" : "kept";
  });
  closeVerifications(
    services,
    tx,
    replaced.map((one) => ({ ...one, state: "replaced", reason: "replaced" })),
  );
  revokeAttempts(
    services,
    tx,
    superseded.map((one) => ({ ...one, reason: "superseded" })),
  );
  await endTries(services, tx, kept);
}
