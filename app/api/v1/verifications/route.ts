import { CALLS } from "../../../../lib/contract/calls.ts";
import { preflight } from "../../../../lib/http/cors.ts";
import { checkRequest, refuseRequest, requestOf, requestReply } from "../../../../lib/http/mail-calls.ts";
import { ofApp } from "../../../../lib/http/reply.ts";
import { route } from "../../../../lib/http/route.ts";

export const POST = route(
  CALLS.requestVerification,
  async (call, { body, idempotencyKey }) =>
    ofApp(
      requestReply(await call.runtime.operations.request(requestOf(call, body, idempotencyKey))),
      call.caller,
    ),
  { check: checkRequest, refuse: refuseRequest },
);

export const OPTIONS = preflight;
