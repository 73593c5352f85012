import { CALLS } from "../../../../../lib/contract/calls.ts";
import { onBehalfOf } from "../../../../../lib/http/call.ts";
import { preflight } from "../../../../../lib/http/cors.ts";
import { proofDetails } from "../../../../../lib/http/proof-details.ts";
import { ofApp, ok, problemReply, refusalReply } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

export const POST = route(CALLS.confirmVerification, async (call, { body: { clientIp, ...proof } }) => {
  const result = await call.runtime.operations.confirm({ ...proof, caller: onBehalfOf(call, clientIp) });
  if (result.outcome === "rate_limited") return ofApp(refusalReply(result), result.target);
  if (result.outcome === "rejected") return problemReply("invalid_or_expired", { reason: result.reason });
  const reply = ok({
    status: "verified" as const,
    request_id: result.target.requestId,
    ...proofDetails(result.target, result),
  });
  return ofApp(reply, result.target);
});

export const OPTIONS = preflight;
