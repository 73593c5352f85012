import { CALLS } from "../../../../lib/contract/calls.ts";
import { preflight } from "../../../../lib/http/cors.ts";
import { checkRequest, refuseRequest, requestOf, requestReply } from "../../../../lib/http/mail-calls.ts";
import { route } from "../../../../lib/http/route.ts";

export const POST = route(
  CALLS.requestVerification,
  async (call, { body, idempotencyKey }) =>
    requestReply(await call.runtime.operations.request(requestOf(call, body, idempotencyKey))),
  { check: checkRequest, refuse: refuseRequest },
);

export const OPTIONS = preflight;
