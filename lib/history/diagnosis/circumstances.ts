import { v } from "../../db/aliases.ts";
import { bool, nullable, type RowOf, selected, text } from "../../db/fields.ts";
import { suppressionReasonOf } from "../../deliveries/suppressions/suppress.ts";
import { ANY_WORKER_IS_LIVE } from "../../deliveries/workers.ts";
import { ADDRESS_SINCE } from "../../verifications/read-users.ts";
import { budgetUse } from "./budget-use.ts";

/** Whether an event `e` of any attempt `sibling` of the verification meets the condition. */
const anyEvent = (condition: string) =>
  bool(`exists (select from postproof.verification_attempts sibling,
    lateral (select * from postproof.events where attempt_id = sibling.id offset 0) e
    where sibling.verification_id = a.verification_id and ${condition} offset 0)`);

/** What the diagnosis needs beyond the history of an attempt `a` of a verification `v`, as of the same moment. */
export const circumstances = {
  verificationState: v.state,
  isReverify: bool("v.purpose = 'reverify'"),
  /** The user has since proven the same address through another request. */
  provenByAnother: nullable(
    bool(`v.state = 'replaced' and (
      select u.verified_address_key = v.address_key and u.verified_at > v.created_at
      from postproof.users u where u.id = v.user_id)`),
  ),
  /** The user's address has been set or proven since the verification began, and is this one or another. */
  laterAddress: nullable(
    text(`select case when u.verified_address_key = v.address_key then 'same' else 'another' end
      from postproof.users u where u.id = v.user_id and ${ADDRESS_SINCE} > v.created_at`),
  ),
  /** The host app has since set the address itself, which ends every open verification. */
  wasSetSince: nullable(
    bool("select u.imported_at > v.created_at from postproof.users u where u.id = v.user_id"),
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
  // A person may use any mail of the verification, and a code counts whichever request ID it came with.
  triedWrongCodes: anyEvent("e.reason in ('wrong_code', 'malformed', 'code_budget_spent')"),
  metCodeBudget: anyEvent("e.reason = 'code_budget_spent'"),
  codeBudgetUse: budgetUse(selected(v.addressKey).sql, "'code_per_address'"),
  usedAnotherMail: anyEvent("sibling.id <> a.id and e.type in ('link.opened', 'token.rejected')"),
  openedLiveLink: anyEvent(
    "e.type = 'link.opened' and sibling.status = 'sent' and sibling.expires_at > now()",
  ),
  /** Why the address gets no mail just now. */
  suppression: nullable(text(suppressionReasonOf("v.address_key"))),
  suppressionWasLifted: anyEvent("e.type = 'support.unsuppressed' and e.at > a.created_at"),
};

export type Circumstances = RowOf<typeof circumstances> & { codeBudgetIsSpent: boolean };
