import type { FieldError } from "../../../../../../lib/contract/problems.ts";
import { endpoint, preflight } from "../../../../../../lib/http/endpoint.ts";
import { mailReply, readIdempotencyKey } from "../../../../../../lib/http/mail-calls.ts";
import { invalidInput } from "../../../../../../lib/http/reply.ts";

export const POST = endpoint<{ requestId: string }>(
  { key: "optional", perIp: "request_per_ip" },
  async ({ runtime, request, params: { requestId }, caller }) => {
    const errors: FieldError[] = [];
    const idempotencyKey = readIdempotencyKey(request.headers.get("idempotency-key"), caller, errors);
    if (errors.length > 0) return invalidInput(errors);
    return mailReply(
      await runtime.operations.resend({
        requestId,
        caller,
        idempotencyKey,
      }),
    );
  },
);

export const OPTIONS = preflight;
