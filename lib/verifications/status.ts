import { codeCharges, mailCharges } from "../budgets/kinds.ts";
import { peekBudgets } from "../budgets/peek.ts";
import { appOf } from "../config/apps.ts";
import type { AttemptStatus, MailState } from "../contract/states.ts";
import { a, u, v } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { bool, like, rowsOf, timestamp } from "../db/fields.ts";
import type { Services } from "../services.ts";
import { IS_USABLE, isPending, storedAttempt } from "./attempts-of-users.ts";
import { type Handle, handleRows, inPlaceOf, type Located, locating } from "./locate.ts";
import { mailFacts, mailOf } from "./mail-state.ts";
import { ADDRESS_SINCE } from "./read-users.ts";
import { isResendable } from "./resend.ts";

/** Where a verification stands. It holds the full address: the caller decides what its reader may see. */
export type Standing = Located & {
  status: "pending" | "verified" | "expired";
  /** Whether the very link or code of the handle's attempt would work now. */
  usable: boolean;
  resendable: boolean;
  expiresAt: Date;
  externalId: string | null;
  verifiedAt: Date | null;
  /** The newest attempt's status. */
  delivery: AttemptStatus;
  mail: MailState;
  /** Whether a mail was sent before the one that `mail` tells of. */
  earlierMailSent: boolean;
  /** It has ended unproven, because another request of its user proved the same address. */
  provenByAnother: boolean;
  /** False once the user has proven another address since this verification began. */
  current: boolean;
};

export type Status = Standing & { resendAfterSeconds: number; codeAfterSeconds: number };

const ofUser = (sql: string) => `select ${sql} from postproof.users u where u.id = v.user_id`;

// Only a request that came the same way counts, so that a stranger at the form is told nothing of the host app's.
const PROVEN_BY_ANOTHER = `case when v.state <> 'replaced' or v.purpose = 'reverify' then false else
  (${ofUser("u.verified_address_key = v.address_key")}) is true and exists (
    select from postproof.verifications other
    where other.user_id = v.user_id and other.state = 'verified' and other.closed_at > v.created_at
      and other.address_key = v.address_key and other.begun_with_key = v.begun_with_key offset 0) end`;

const READ = locating({
  state: v.state,
  now: timestamp("now()"),
  verifiedAt: like(v.closedAt, "case when v.state = 'verified' then v.closed_at end"),
  usable: bool(IS_USABLE),
  externalId: like(u.externalId, ofUser("u.external_id")),
  current: bool(
    ofUser(`(u.verified_address_key <> v.address_key and ${ADDRESS_SINCE} > v.created_at) is not true`),
  ),
  provenByAnother: bool(PROVEN_BY_ANOTHER),
  attempts: rowsOf(
    { ...mailFacts, expiresAt: a.expiresAt, secondsLeft: storedAttempt.secondsLeft },
    "from postproof.verification_attempts a where a.verification_id = v.id",
    "order by a.attempt_number desc",
  ),
});

export async function readStandings(services: Services, tx: Transaction, handles: Handle[]) {
  const rows = await tx.run(READ, { handles: handleRows(services.settings, handles) });
  return inPlaceOf(services.settings, handles, rows).map((row): Standing | undefined => {
    const [newest] = row?.attempts ?? [];
    if (!row || !newest) return undefined;
    const isOpen = row.state === "open";
    const isWaiting = newest.status === "queued";
    const pending = isOpen ? row.attempts.filter(isPending) : [];
    const ends = row.attempts.map((attempt) => Date.parse(attempt.expiresAt));
    // The lifetime of waiting mail has not begun: this is the earliest that it can end.
    if (isWaiting) ends.push(row.now.getTime() + row.lifetimeSeconds * 1000);
    return {
      ...row,
      status: row.state === "verified" ? "verified" : pending.length > 0 ? "pending" : "expired",
      resendable:
        isOpen &&
        isResendable(appOf(services.settings, row.app), row.attempts) &&
        services.allowsDomain(row.app, row.domain),
      expiresAt: new Date(ends.reduce((latest, end) => Math.max(latest, end))),
      delivery: newest.status,
      ...mailOf(row.attempts),
    };
  });
}

/** Each handle's verification, and how long its caller must wait to resend or to try a code. */
export function readStatuses(services: Services, calls: Handle[]) {
  return services.db.transaction(async (tx): Promise<(Status | undefined)[]> => {
    const standings = await readStandings(services, tx, calls);
    const waits = await peekBudgets(
      services.settings,
      tx,
      calls.flatMap(({ caller }, index) => {
        const standing = standings[index];
        if (!standing?.resendable) return [[], []];
        const call = { caller, resend: true };
        return [
          mailCharges(services.settings, { ...standing, id: standing.verificationId }, call),
          codeCharges(standing),
        ];
      }),
    );
    return standings.map(
      (standing, index) =>
        standing && {
          ...standing,
          resendAfterSeconds: waits[2 * index] ?? 0,
          codeAfterSeconds: waits[2 * index + 1] ?? 0,
        },
    );
  });
}
