import { CALLS } from "../../../../../lib/contract/calls.ts";
import { preflight } from "../../../../../lib/http/cors.ts";
import { proofDetails } from "../../../../../lib/http/proof-details.ts";
import { ofApp, ok, problemReply, refusalReply } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

export const POST = route(CALLS.confirmVerification, async ({ runtime, caller }, { body }) => {
  const result = await runtime.operations.confirm({ ...body, caller });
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
