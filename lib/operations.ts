import { createKeyCheck } from "./api-keys/check.ts";
import type { Address } from "./base/address.ts";
import { type Caller, isPublic } from "./base/caller.ts";
import { createBatcher } from "./db/batcher.ts";
import { inSet } from "./db/set-transaction.ts";
import { createReportReceiver } from "./deliveries/receive-reports.ts";
import { aboutAddress, type RefusedCall, recordRefusals } from "./events/refusals.ts";
import { type AttemptsQuery, findAttemptsOfEach } from "./history/attempts.ts";
import { traceCalls } from "./observability/tracing/spans.ts";
import type { Services } from "./services.ts";
import type { Added } from "./verifications/add-attempts.ts";
import type { RequestCall, Reverification } from "./verifications/calls.ts";
import { type Cancellation, cancelVerifications } from "./verifications/cancel.ts";
import { type Confirmation, confirmVerifications } from "./verifications/confirm.ts";
import { countCallers } from "./verifications/count-callers.ts";
import type { DomainRefused } from "./verifications/domain-policy.ts";
import { type Erasure, eraseUsers } from "./verifications/erase.ts";
import { byHandle, type HandleConfirmation } from "./verifications/find-by-handle.ts";
import { byPerson, type PersonConfirmation, textOfPerson } from "./verifications/find-by-person.ts";
import { textOfHandle } from "./verifications/locate.ts";
import { type LinkVisit, openLinks } from "./verifications/open-link.ts";
import { parseToken } from "./verifications/proofs.ts";
import { readUsers, type UserQuery } from "./verifications/read-users.ts";
import {
  replayRequest,
  requestVerifications,
  userKeyOf,
  type VerificationRequest,
} from "./verifications/request.ts";
import { type Resend, type Resent, resendVerifications } from "./verifications/resend.ts";
import { findProvenAddresses, isReverification, type NotReverifiable } from "./verifications/reverify.ts";
import { setUsers, type UserAddress, userKeyOfCall } from "./verifications/set-users.ts";
import { readStatuses } from "./verifications/status.ts";

export type Requested = Added | DomainRefused | NotReverifiable;

export type Operations = ReturnType<typeof createOperations>;

/** Each operation as a function of one call. Calls that arrive together commit together. */
export function createOperations(services: Services) {
  const { db, allowsDomain, tracing } = services;
  const recordRefusal = createBatcher((calls: RefusedCall[]) => recordRefusals(services, calls));
  const requestLane = () =>
    createBatcher((set: VerificationRequest[]) => requestVerifications(services, set), userKeyOf);
  // Bulk has a lane of its own, so that a person who is signing up never queues behind it.
  // So have public callers, who all wait for one budget row.
  const lanes = { bulk: requestLane(), public: requestLane(), single: requestLane() };
  const laneOf = ({ bulk, caller }: RequestCall) =>
    lanes[bulk ? "bulk" : isPublic(caller) ? "public" : "single"];
  const resend = createBatcher(
    (set: Resend[]) => db.transaction((tx) => resendVerifications(services, tx, set)),
    textOfHandle,
  );
  const confirmByHandle = createBatcher(
    (set: HandleConfirmation[]) => confirmVerifications(services, byHandle, set),
    textOfHandle,
  );
  const confirmByPerson = createBatcher(
    (set: PersonConfirmation[]) => confirmVerifications(services, byPerson, set),
    textOfPerson,
  );
  const confirm = (call: Confirmation) =>
    "token" in call || "requestId" in call ? confirmByHandle(call) : confirmByPerson(call);
  const openLink = createBatcher((set: LinkVisit[]) => openLinks(services, set));

  const refusalOf = (result: Requested | Resent, { caller }: { caller: Caller }) => ({
    caller,
    reason: result.outcome,
    detail: "budget" in result ? result.budget : undefined,
  });

  const findProvenAddress = createBatcher((set: Reverification[]) => findProvenAddresses(db, set));

  async function request(call: RequestCall): Promise<Requested> {
    async function refuse(result: Requested, address?: Address) {
      const about = address && aboutAddress(call.caller, address);
      await recordRefusal({ ...refusalOf(result, call), about, userKey: userKeyOf(call) });
      return result;
    }
    const replayOrRefuse = async (result: Requested, address?: Address) =>
      (await replayRequest(services, call)) ?? refuse(result, address);

    const address = isReverification(call) ? await findProvenAddress(call) : call.address;
    if ("outcome" in address) return replayOrRefuse(address, call.address);
    if (!allowsDomain(call.caller.app, address.domain))
      return replayOrRefuse({ outcome: "domain_not_allowed" }, address);
    const result = await laneOf(call)({ ...call, address });
    if (result.outcome === "address_changed") return request(call);
    return result.outcome === "accepted" ? result : refuse(result, address);
  }

  return {
    findApiKey: createKeyCheck(db),
    recordRefusal,
    ...countCallers(services, { confirm, recordRefusal }),

    request: traceCalls(tracing, "request verification", request),

    resend: traceCalls(tracing, "resend verification", async (call: Resend): Promise<Resent> => {
      const result = await resend(call);
      if (result.outcome !== "accepted" && result.outcome !== "not_found") {
        await recordRefusal({
          ...refusalOf(result, call),
          about: result.target,
          verificationId: result.target.verificationId,
        });
      }
      return result;
    }),

    cancel: createBatcher((set: Cancellation[]) =>
      inSet(db, { waits: false }, (tx) => cancelVerifications(services, tx, set)),
    ),
    status: createBatcher((set: Parameters<typeof readStatuses>[1]) => readStatuses(services, set)),
    /** For a request ID, whose attempts are few. A set of other searches could hold too many. */
    findAttemptsOfRequest: createBatcher((set: AttemptsQuery[]) => findAttemptsOfEach(services, set)),
    readUser: createBatcher((set: UserQuery[]) => db.transaction((tx) => readUsers(tx, set))),
    setUser: createBatcher(
      (set: UserAddress[]) => inSet(db, { waits: false }, (tx) => setUsers(services, tx, set)),
      userKeyOfCall,
    ),
    eraseUser: createBatcher((set: Erasure[]) =>
      inSet(db, { waits: false }, (tx) => eraseUsers(services, tx, set)),
    ),
    receiveReports: createReportReceiver(services),
    async openLink(visit: LinkVisit) {
      const found = await openLink(visit);
      // Its page shows a reference, which support must be able to find.
      if (!found)
        await recordRefusal({
          caller: visit.caller,
          reason: "unknown_link",
          detail: parseToken(visit.token) ? "unknown" : "malformed",
        });
      return found;
    },
  };
}
