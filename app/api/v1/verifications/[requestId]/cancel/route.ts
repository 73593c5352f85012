import { endpoint } from "../../../../../../lib/http/endpoint.ts";
import { ok, problemReply } from "../../../../../../lib/http/reply.ts";

export const POST = endpoint<{ requestId: string }>(
  { key: "required" },
  async ({ runtime, params: { requestId }, caller }) => {
    const { outcome } = await runtime.operations.cancel({ requestId, caller });
    if (outcome === "not_found") return problemReply("not_found");
    return ok({ status: outcome === "cancelled" ? "cancelled" : "verified", request_id: requestId });
  },
);
