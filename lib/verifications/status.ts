import type { Caller } from "../base/caller.ts";
import { codeCharges, mailCharges } from "../budgets/kinds.ts";
import { peekBudgets } from "../budgets/peek.ts";
import type { AttemptStatus, VerificationState } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import type { Services } from "../services.ts";
import { isPending } from "./attempts-of-users.ts";
import { type Handle, type Located, locate } from "./locate.ts";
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
  /** False once the user has proven another address since this verification began. */
  current: boolean;
};

export type Status = Standing & { resendAfterSeconds: number; codeAfterSeconds: number };

type Stored = Pick<Standing, "externalId" | "verifiedAt" | "current" | "usable"> & {
  state: VerificationState;
  now: Date;
  attempts: { status: AttemptStatus; secondsLeft: number; expiresAt: string }[];
};

const STORED_COLUMNS = `v.state, now(), case when v.state = 'verified' then v.closed_at end as "verifiedAt",
  a.status not in ('confirmed', 'expired', 'revoked') and a.expires_at > now() as usable,
  (select u.external_id from postproof.users u where u.id = v.user_id) as "externalId",
  (select (u.verified_address_key <> v.address_key and u.verified_at > v.created_at) is not true
   from postproof.users u where u.id = v.user_id) as current,
  (select json_agg(json_build_object('status', s.status, 'expiresAt', s.expires_at,
     'secondsLeft', date_part('epoch', s.expires_at - now())) order by s.attempt_number desc)
   from postproof.verification_attempts s where s.verification_id = v.id) as attempts`;

export async function readStandings(services: Services, tx: Transaction, handles: Handle[]) {
  const rows = await locate<Stored>(services.settings, tx, handles, STORED_COLUMNS);
  return rows.map((row): Standing | undefined => {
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
      resendable: isOpen && isResendable(row.attempts),
      expiresAt: new Date(ends.reduce((latest, end) => Math.max(latest, end))),
      delivery: newest.status,
    };
  });
}

/** Each request ID's verification, and how long its caller must wait to resend or to try a code. */
export function readStatuses(services: Services, calls: { requestId: string; caller: Caller }[]) {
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
          mailCharges({ ...standing, id: standing.verificationId }, call),
          codeCharges(standing.addressKey),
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
