import { type Address, maskAddress } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import type { Services } from "../services.ts";

/** A call that was turned away. It has no attempt, so this is the only trace that support can find. */
export type RefusedCall = {
  caller: Caller;
  reason: string;
  detail?: string;
  address?: Address;
  userKey?: string;
  verificationId?: string;
};

export async function recordRefusals(
  { db, log, counters }: Services,
  calls: RefusedCall[],
): Promise<undefined[]> {
  const rows = calls.map(({ address, caller, ...call }) => ({
    ...call,
    correlationId: caller.correlationId,
    callerKey: caller.ipDigest,
    masked: address && maskAddress(address.email),
    domain: address?.domain,
    addressKey: address?.key,
  }));
  await db.query(
    `insert into postproof.refusals
       (correlation_id, reason, detail, masked_email, domain, address_key, user_key, verification_id, caller_key)
     select * from json_to_recordset($1) as r("correlationId" text, reason text, detail text, masked text,
       domain text, "addressKey" text, "userKey" text, "verificationId" uuid, "callerKey" text)
     on conflict (slot) do update set
       at = excluded.at, correlation_id = excluded.correlation_id, reason = excluded.reason, detail = excluded.detail,
       masked_email = excluded.masked_email, domain = excluded.domain, address_key = excluded.address_key,
       user_key = excluded.user_key, verification_id = excluded.verification_id, caller_key = excluded.caller_key`,
    [JSON.stringify(rows)],
  );
  return rows.map(({ correlationId, reason, detail, domain }) => {
    counters.add("request.refused", reason === "rate_limited" ? detail : reason);
    log.info({ event: "request.refused", correlation_id: correlationId, reason, detail, domain });
    return undefined;
  });
}
