import { CALLS } from "../../../../../lib/contract/calls.ts";
import { ok, problemReply } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

export const GET = route(CALLS.getUser, async ({ runtime, caller }, { params: { user_id } }) => {
  const user = await runtime.operations.readUser({ caller, externalId: user_id });
  if (!user) return problemReply("not_found");
  return ok({ user_id, email: user.email, verified_at: user.verifiedAt?.toISOString() ?? null });
});

// An unknown user is erased too: refusals may name them, and a repeat of the call must succeed.
export const DELETE = route(CALLS.eraseUser, async ({ runtime, caller }, { params: { user_id } }) => {
  await runtime.operations.eraseUser({ externalId: user_id, caller });
  return ok({ status: "erased", user_id });
});
