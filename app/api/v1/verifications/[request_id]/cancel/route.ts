import { CALLS } from "../../../../../../lib/contract/calls.ts";
import { ok, problemReply } from "../../../../../../lib/http/reply.ts";
import { route } from "../../../../../../lib/http/route.ts";

export const POST = route(CALLS.cancelVerification, async ({ runtime, caller }, { params }) => {
  const { outcome } = await runtime.operations.cancel({ requestId: params.request_id, caller });
  if (outcome === "not_found") return problemReply("not_found");
  return ok({ status: outcome === "cancelled" ? "cancelled" : "verified", request_id: params.request_id });
});
