import { ATTEMPT_STATUSES } from "../../contract/states.ts";

/** Rankings read this many of the latest attempts, so that they cost the same at any traffic. */
export const SAMPLE_SIZE = 2000;

/** The latest attempts `a` of the last `$1` seconds, each with its verification `v`. */
export const LATEST_ATTEMPTS = `(${ATTEMPT_STATUSES.map(
  (status) => `(select id, verification_id, status, reason, created_at from postproof.verification_attempts
    where status collate "C" = '${status}' and created_at > now() - $1::int * interval '1 second'
    order by created_at desc limit ${SAMPLE_SIZE})`,
).join(" union all ")} order by created_at desc limit ${SAMPLE_SIZE}) a,
  lateral (select * from postproof.verifications where id = a.verification_id limit 1) v`;
