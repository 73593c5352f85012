import { ANY_WORKER_IS_LIVE } from "../../deliveries/workers.ts";

/** What the diagnosis needs beyond the attempt's own history, as of the same moment. */
export type Circumstances = {
  verificationState: string;
  /** The user has since proven the same address through another request. */
  provenByAnother: boolean | null;
  /** By the database's clock. */
  hasExpired: boolean;
  anyWorkerIsLive: boolean;
  /** The webhook of the proof has failed, or is overdue. */
  hostNotTold: boolean | null;
  /** Wrong codes count for the whole verification, whichever of its request IDs they came with. */
  codeTrouble: "wrong_code" | "malformed" | "code_budget_spent" | null;
};

/** SQL for those of the attempt `a`. */
export const CIRCUMSTANCES = `json_build_object(
  'verificationState', (select v.state from postproof.verifications v where v.id = a.verification_id),
  'provenByAnother', (
    select (select u.verified_address_key = v.address_key and u.verified_at > v.created_at
            from postproof.users u where u.id = v.user_id)
    from postproof.verifications v where v.id = a.verification_id and v.state = 'replaced'),
  'hasExpired', a.expires_at <= now(),
  'anyWorkerIsLive', ${ANY_WORKER_IS_LIVE},
  'hostNotTold', (
    select bool_or((select w.status = 'failed' or (w.status = 'pending' and w.created_at < now() - interval '10 seconds')
        or (w.status = 'pending' and w.tries > 0 and w.lease_owner is null)
      from postproof.webhook_outbox w where w.attempt_id = sibling.id and w.type = 'verification.verified'))
    from postproof.verification_attempts sibling where sibling.verification_id = a.verification_id),
  'codeTrouble', (
    select e.reason from postproof.verification_attempts sibling,
    lateral (select * from postproof.events where attempt_id = sibling.id offset 0) e
    where sibling.verification_id = a.verification_id and e.at > a.created_at
      and (e.reason in ('wrong_code', 'malformed', 'code_budget_spent') or e.type = 'budgets.reset')
    order by e.id desc limit 1))`;
