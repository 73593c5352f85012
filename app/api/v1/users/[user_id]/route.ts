import { CALLS } from "../../../../../lib/contract/calls.ts";
import { ok, problemReply } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";
import type { ProvenAddress } from "../../../../../lib/verifications/read-users.ts";

const userReply = (user_id: string, { email, verifiedAt, source }: ProvenAddress) =>
  ok({ user_id, email, verified_at: verifiedAt?.toISOString() ?? null, source });

export const GET = route(CALLS.getUser, async ({ runtime, caller }, { params: { user_id } }) => {
  const user = await runtime.operations.readUser({ caller, externalId: user_id });
  return user ? userReply(user_id, user) : problemReply("not_found");
});

export const PUT = route(CALLS.setUser, async ({ runtime, caller }, { params: { user_id }, body }) => {
  const { user } = await runtime.operations.setUser({
    caller,
    externalId: user_id,
    address: body.email,
    verifiedAt: body.verified_at ? new Date(body.verified_at) : undefined,
  });
  runtime.log.info({
    event: "user.set",
    app: caller.app,
    correlation_id: caller.correlationId,
    domain: body.email.domain,
  });
  return userReply(user_id, user);
});

// An unknown user is erased too: refusals may name them, and a repeat of the call must succeed.
export const DELETE = route(CALLS.eraseUser, async ({ runtime, caller }, { params: { user_id } }) => {
  await runtime.operations.eraseUser({ externalId: user_id, caller });
  return ok({ status: "erased", user_id });
});
