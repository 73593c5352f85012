import { userIdField } from "../../../../../lib/contract/fields.ts";
import { type ApiCall, endpoint } from "../../../../../lib/http/endpoint.ts";
import { fieldErrorsOf, invalidInput, ok, problemReply, type Reply } from "../../../../../lib/http/reply.ts";

const userEndpoint = (handle: (call: ApiCall, externalId: string) => Promise<Reply>) =>
  endpoint<{ userId: string }>({ key: "required" }, async (call) => {
    const { data, error } = userIdField.safeParse(call.params.userId);
    return error ? invalidInput(fieldErrorsOf(error, "user_id")) : handle(call, data);
  });

export const GET = userEndpoint(async ({ runtime }, externalId) => {
  const user = await runtime.operations.readUser(externalId);
  if (!user) return problemReply("not_found");
  return ok({ user_id: externalId, email: user.email, verified_at: user.verifiedAt?.toISOString() ?? null });
});

// An unknown user is erased too: refusals may name them, and a repeat of the call must succeed.
export const DELETE = userEndpoint(async ({ runtime, caller }, externalId) => {
  await runtime.operations.eraseUser({ externalId, caller });
  return ok({ status: "erased", user_id: externalId });
});
