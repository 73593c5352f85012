import { endpoint, preflight } from "../../../../../lib/http/endpoint.ts";
import { proofDetails } from "../../../../../lib/http/proof-details.ts";
import { ok, problemReply } from "../../../../../lib/http/reply.ts";

export const GET = endpoint<{ requestId: string }>(
  { key: "optional" },
  async ({ runtime, params, caller }) => {
    const found = await runtime.operations.status({ requestId: params.requestId, caller });
    if (!found) return problemReply("not_found");
    return ok({
      request_id: found.requestId,
      status: found.status,
      expires_at: found.expiresAt.toISOString(),
      resend_after_seconds: found.resendAfterSeconds,
      ...(caller.apiKey && {
        ...proofDetails(found, found),
        delivery: found.delivery,
        current: found.current,
      }),
    });
  },
);

export const OPTIONS = preflight;
