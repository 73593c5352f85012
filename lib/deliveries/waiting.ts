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

/** Those of the attempts that still wait, with what their jobs need and what would end the wait. */
export const STILL_WAITING = statement(
  {
    takes: { ids: listOf(a.id) },
    gives: {
      ...attemptRef,
      ...pick(o, "bulk", "tries", "uncertainTries"),
      outboxId: o.id,
      isTooOld: bool(HAS_WAITED_TOO_LONG),
      suppression: nullable(text(suppressionReasonOf("v.address_key"))),
    },
  },
  ({ ids }, columns) => `
    select ${columns} from postproof.verification_attempts a
    join postproof.verifications v on v.id = a.verification_id
    join postproof.email_outbox o on o.aggregate_id = a.id
    where a.id = any(${ids}) and a.status = 'queued'`,
);
