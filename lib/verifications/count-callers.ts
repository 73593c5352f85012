import { LRUCache } from "lru-cache";
import { type Caller, isPublic } from "../base/caller.ts";
import { createAdmission } from "../budgets/admit.ts";
import type { IpBudget } from "../contract/call-contract.ts";
import type { RefusedCall } from "../events/refusals.ts";
import type { Services } from "../services.ts";
import type { Confirmation, Confirmed, NotAdmitted } from "./confirm.ts";
import { createNamer, type Named } from "./named.ts";

const MAX_REMEMBERED_CALLERS = 10_000;

type Parts = {
  confirm(call: Confirmation): Promise<Confirmed | NotAdmitted>;
  recordRefusal(call: RefusedCall): Promise<void>;
};

const forget = () => {};

const namedBy = (call: Confirmation): Named =>
  "token" in call ? { token: call.token } : "requestId" in call ? { request_id: call.requestId } : {};

/** Counts callers against the budgets per IP address, and records those that are refused. */
export function countCallers(services: Services, { confirm, recordRefusal }: Parts) {
  const charge = createAdmission(services);
  const whoIs = createNamer(services);
  const firstCalls = new LRUCache<string, Promise<void>>({ max: MAX_REMEMBERED_CALLERS });

  /** Counts a call without an API key, in a transaction that does nothing else. */
  async function admit(kind: IpBudget, caller: Caller & { ipDigest: string }, named = (): Named => ({})) {
    const refusal = await charge({ app: caller.app, kind, subject: caller.ipDigest });
    if (refusal)
      await recordRefusal({
        caller,
        reason: refusal.outcome,
        detail: kind,
        ...(await whoIs(caller, named())),
      });
    return refusal;
  }

  /** For a call that has an API key, has no IP address or has been admitted. Only the others can be `not_admitted`. */
  const confirmAtOnce = (call: Confirmation) => confirm(call) as Promise<Confirmed>;

  /**
   * Most people confirm once, so an IP address's first call is counted by the confirming transaction, which saves it a
   * commit. Later ones are admitted first, so that a flood never reaches the sets that others share.
   */
  async function confirmInPublic(call: Confirmation, ipDigest: string): Promise<Confirmed> {
    const firstCall = firstCalls.get(ipDigest);
    // Else both halves of a double click would add the budget's row, and a whole set would be rolled back.
    if (firstCall) await firstCall;
    else {
      const confirming = confirm(call);
      firstCalls.set(ipDigest, confirming.then(forget, forget));
      const result = await confirming;
      if (result.outcome !== "not_admitted") return result;
    }
    const refusal = await admit("confirm_per_ip", { ...call.caller, ipDigest }, () => namedBy(call));
    return refusal ?? confirmAtOnce({ ...call, isAdmitted: true });
  }

  return {
    admit,

    /** Counts the caller too, so a route must not call `admit` first. */
    async confirm(call: Confirmation): Promise<Confirmed> {
      const { caller } = call;
      if (isPublic(caller) && caller.ipDigest) return confirmInPublic(call, caller.ipDigest);
      const result = await confirmAtOnce(call);
      if (result.outcome === "rate_limited" && result.budget === "confirm_per_ip")
        await recordRefusal({ caller, reason: result.outcome, detail: result.budget });
      return result;
    },
  };
}
