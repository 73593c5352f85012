import { addressErasureBody } from "../../../../../lib/contract/users.ts";
import { endpoint, JSON_BODY } from "../../../../../lib/http/endpoint.ts";
import { fieldErrorsOf, invalidInput, ok } from "../../../../../lib/http/reply.ts";

export const POST = endpoint({ key: "required", body: JSON_BODY }, async ({ runtime, body, caller }) => {
  const { data, error } = addressErasureBody.safeParse(body);
  if (error) return invalidInput(fieldErrorsOf(error));
  await runtime.operations.eraseUser({ address: data.email, caller });
  return ok({ status: "erased" });
});
