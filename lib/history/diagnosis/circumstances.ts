import { e, v } from "../../db/aliases.ts";
import { bool, like, nullable, type RowOf } from "../../db/fields.ts";
import { ANY_WORKER_IS_LIVE } from "../../deliveries/workers.ts";

/** What the diagnosis needs beyond the history of an attempt `a` of a verification `v`, as of the same moment. */
export const circumstances = {
  verificationState: v.state,
  /** The user has since proven the same address through another request. */
  provenByAnother: nullable(
    bool(`v.state = 'replaced' and (
      select u.verified_address_key = v.address_key and u.verified_at > v.created_at
      from postproof.users u where u.id = v.user_id)`),
  ),
  hasExpired: bool("a.expires_at <= now()"),
  anyWorkerIsLive: bool(ANY_WORKER_IS_LIVE),
  /** The webhook of the proof has failed, or is overdue. */
  hostNotTold: nullable(
    bool(`select bool_or((
        select w.status = 'failed' or (w.status = 'pending' and w.created_at < now() - interval '10 seconds')
          or (w.status = 'pending' and w.tries > 0 and w.lease_owner is null)
        from postproof.webhook_outbox w where w.attempt_id = sibling.id and w.type = 'verification.verified'))
      from postproof.verification_attempts sibling where sibling.verification_id = a.verification_id`),
  ),
  /** Why the last code was rejected. It counts for the whole verification, whichever request ID it came with. */
  codeTrouble: like(
    e.reason,
    `select e.reason from postproof.verification_attempts sibling,
     lateral (select * from postproof.events where attempt_id = sibling.id offset 0) e
     where sibling.verification_id = a.verification_id and e.at > a.created_at
       and (e.reason in ('wrong_code', 'malformed', 'code_budget_spent') or e.type = 'budgets.reset')
     order by e.id desc limit 1`,
  ),
};

export type Circumstances = RowOf<typeof circumstances>;
