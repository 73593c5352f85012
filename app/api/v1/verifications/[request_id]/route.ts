import { CALLS } from "../../../../../lib/contract/calls.ts";
import { preflight } from "../../../../../lib/http/cors.ts";
import { proofDetails } from "../../../../../lib/http/proof-details.ts";
import { ofApp, ok, problemReply } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

export const GET = route(CALLS.getVerification, async ({ runtime, caller }, { params }) => {
  const found = await runtime.operations.status({ requestId: params.request_id, caller });
  if (!found) return problemReply("not_found");
  const reply = ok({
    request_id: found.requestId,
    status: found.status,
    mail: found.mail,
    expires_at: found.expiresAt.toISOString(),
    resend_after_seconds: found.resendAfterSeconds,
    ...proofDetails(found, found),
    delivery: found.delivery,
    current: found.current,
  });
  return ofApp(reply, found);
});

export const OPTIONS = preflight;
