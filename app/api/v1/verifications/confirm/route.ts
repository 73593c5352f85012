import { confirmBody } from "../../../../../lib/contract/verifications.ts";
import { endpoint, JSON_BODY, preflight } from "../../../../../lib/http/endpoint.ts";
import { proofDetails } from "../../../../../lib/http/proof-details.ts";
import {
  fieldErrorsOf,
  invalidInput,
  ok,
  problemReply,
  refusalReply,
} from "../../../../../lib/http/reply.ts";

export const POST = endpoint(
  { key: "optional", perIp: "confirm_per_ip", body: JSON_BODY },
  async ({ runtime, body, caller }) => {
    const input = confirmBody.safeParse(body);
    if (input.error) return invalidInput(fieldErrorsOf(input.error));
    const result = await runtime.operations.confirm({ ...input.data, caller });
    if (result.outcome === "rate_limited") return refusalReply(result);
    if (result.outcome === "rejected")
      return problemReply("invalid_or_expired", caller.apiKey ? { reason: result.reason } : {});
    const { target } = result;
    return ok({
      status: "verified",
      request_id: target.requestId,
      ...(caller.apiKey && proofDetails(target, result)),
    });
  },
);

export const OPTIONS = preflight;
