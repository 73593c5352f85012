import { CALLS } from "../../../../../lib/contract/calls.ts";
import { ok } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

export const POST = route(CALLS.eraseAddress, async ({ runtime, caller }, { body }) => {
  await runtime.operations.eraseUser({ address: body.email, caller });
  return ok({ status: "erased" });
});
