import { a, o } from "../db/aliases.ts";
import { bool, listOf, nullable, pick, text } from "../db/fields.ts";
import { hashedIs } from "../db/schema/columns.ts";
import { statement } from "../db/statement.ts";
import { attemptRef } from "../events/record.ts";
import { MAX_WAIT_HOURS } from "./policy.ts";
import { suppressionReasonOf } from "./suppressions/suppress.ts";

/** An SQL condition: the attempt is queued or being sent. Its index has these in the order of `created_at`. */
export const IS_IN_DELIVERY = hashedIs("listed_status", "'queued'");

/** An SQL expression, of an attempt `a`. */
export const HAS_WAITED_TOO_LONG = `a.created_at < now() - interval '${MAX_WAIT_HOURS} hours'`;

/** What a waiting mail's job needs, and what would end its wait. */
export const waitingMail = {
  ...attemptRef,
  ...pick(o, "bulk", "tries", "uncertainTries"),
  outboxId: o.id,
  isTooOld: bool(HAS_WAITED_TOO_LONG),
  suppression: nullable(text(suppressionReasonOf("v.address_key"))),
};

/** The SQL after `from` that finds those of the attempts `ids` that still wait. */
export const waitingAmong = (ids: string) => `postproof.verification_attempts a,
  lateral (select * from postproof.verifications where id = a.verification_id limit 1) v,
  lateral (select * from postproof.email_outbox where aggregate_id = a.id limit 1) o
  where a.id = any(${ids}) and a.status = 'queued'`;

export const STILL_WAITING = statement(
  { takes: { ids: listOf(a.id) }, gives: waitingMail },
  ({ ids }, columns) => `select ${columns} from ${waitingAmong(ids)}`,
);
