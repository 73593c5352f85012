import { endpoint, JSON_BODY, preflight } from "../../../../lib/http/endpoint.ts";
import { answerRequest } from "../../../../lib/http/mail-calls.ts";
import { problemReply } from "../../../../lib/http/reply.ts";

export const POST = endpoint({ key: "optional", perIp: "request_per_ip", body: JSON_BODY }, async (call) => {
  if (!call.caller.apiKey && !call.runtime.settings.POSTPROOF_PUBLIC_REQUESTS)
    return problemReply("unauthorized");
  return answerRequest(call, call.body, call.request.headers.get("idempotency-key"));
});

export const OPTIONS = preflight;
