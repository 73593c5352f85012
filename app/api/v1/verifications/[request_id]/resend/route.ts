import { CALLS } from "../../../../../../lib/contract/calls.ts";
import { preflight } from "../../../../../../lib/http/cors.ts";
import { acceptedReply } from "../../../../../../lib/http/mail-calls.ts";
import { ofApp, refusalReply } from "../../../../../../lib/http/reply.ts";
import { route } from "../../../../../../lib/http/route.ts";

export const POST = route(
  CALLS.resendVerification,
  async ({ runtime, caller }, { params, idempotencyKey }) => {
    const result = await runtime.operations.resend({ requestId: params.request_id, caller, idempotencyKey });
    if (result.outcome === "not_found") return refusalReply(result);
    return ofApp(
      result.outcome === "accepted" ? acceptedReply(result.requestId) : refusalReply(result),
      result.target,
    );
  },
);

export const OPTIONS = preflight;
