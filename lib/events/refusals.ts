import { type Address, addressKeyOf, maskAddress } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { columnsOf, keysOf, namesOf, omit } from "../db/fields.ts";
import { refusals } from "../db/schema/history.ts";
import { inSet } from "../db/set-transaction.ts";
import { recordset, statement } from "../db/statement.ts";
import type { Services } from "../services.ts";

/** A call that was turned away. It has no attempt, so this is the only trace that support can find. */
export type RefusedCall = {
  caller: Caller;
  reason: string;
  detail?: string;
  /** Whom it was about. A call that has found its verification is kept under that one's app. */
  about?: { app: string; email: string; addressKey: string; domain: string };
  userKey?: string;
  verificationId?: string;
};

export const aboutAddress = ({ app }: Caller, address: Address) => ({
  app,
  email: address.email,
  addressKey: addressKeyOf(app, address),
  domain: address.domain,
});

const columnsStored = (alias?: string) => omit(columnsOf(refusals, alias), "slot", "at");
const stored = columnsStored();

const INSERT = statement(
  { takes: { added: recordset(stored) } },
  ({ added }) => `
    insert into postproof.refusals (${namesOf(stored)}) select ${keysOf(stored)} from ${added}
    on conflict (slot) do update
    set (at, ${namesOf(stored)}) = (excluded.at, ${namesOf(columnsStored("excluded"))})`,
);

export function recordRefusals({ db, log, counters }: Services, calls: RefusedCall[]): Promise<undefined[]> {
  const added = calls.map(({ caller, reason, detail, about, userKey, verificationId }) => ({
    app: about?.app ?? caller.app,
    correlationId: caller.correlationId,
    ipDigest: caller.ipDigest,
    reason,
    detail,
    maskedEmail: about && maskAddress(about.email),
    domain: about?.domain,
    addressKey: about?.addressKey,
    userKey,
    verificationId,
  }));
  return inSet(db, { waits: false }, async (tx) => {
    tx.write(INSERT, { added });
    tx.afterCommit(() => {
      for (const { app, correlationId, reason, detail, domain } of added) {
        counters.of(app).add("request.refused", reason === "rate_limited" ? detail : reason);
        log.info({ event: "request.refused", app, correlation_id: correlationId, reason, detail, domain });
      }
    });
    return calls.map(() => undefined);
  });
}
