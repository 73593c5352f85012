import { CALLS } from "../../../../../lib/contract/calls.ts";
import { preflight } from "../../../../../lib/http/cors.ts";
import { proofDetails } from "../../../../../lib/http/proof-details.ts";
import { ok, problemReply, refusalReply } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

export const POST = route(CALLS.confirmVerification, async ({ runtime, caller }, { body }) => {
  const result = await runtime.operations.confirm({ ...body, caller });
  if (result.outcome === "rate_limited") return refusalReply(result);
  if (result.outcome === "rejected") return problemReply("invalid_or_expired", { reason: result.reason });
  return ok({
    status: "verified",
    request_id: result.target.requestId,
    ...proofDetails(result.target, result),
  });
});

export const OPTIONS = preflight;
