// Never runs: the type check fails where one of these slips is no longer refused.
import { CALLS } from "../contract/calls.ts";
import { acceptedReply } from "./mail-calls.ts";
import { ok, problemReply } from "./reply.ts";
import { route } from "./route.ts";

route(CALLS.cancelVerification, async (_, { params }) =>
  ok({ status: "cancelled", request_id: params.request_id }),
);
// @ts-expect-error The path has no such parameter.
route(CALLS.eraseUser, async (_, { params }) => ok({ status: "erased", user_id: params.request_id }));
// @ts-expect-error The call has no body.
route(CALLS.getUser, async (_, { body }) => body);
// @ts-expect-error The contract lists no such problem.
route(CALLS.cancelVerification, async () => problemReply("rate_limited"));
// @ts-expect-error The closed fields are missing.
route(CALLS.confirmVerification, async () => ok({ status: "verified", request_id: "" }));
// @ts-expect-error The contract says 202.
route(CALLS.resendVerification, async () => ok(acceptedReply("").body));
