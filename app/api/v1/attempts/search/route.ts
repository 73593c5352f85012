import { userKeyOfId } from "../../../../../lib/base/ids.ts";
import { attemptsSearchBody } from "../../../../../lib/contract/attempts.ts";
import { type AttemptsFilter, findAttempts } from "../../../../../lib/history/attempts.ts";
import { endpoint, JSON_BODY } from "../../../../../lib/http/endpoint.ts";
import { fieldErrorsOf, invalidInput, ok } from "../../../../../lib/http/reply.ts";

// A POST, so that the address goes into no URL and no proxy's log.
export const POST = endpoint({ key: "required", body: JSON_BODY }, async ({ runtime, body }) => {
  const { data: search, error } = attemptsSearchBody.safeParse(body);
  if (error) return invalidInput(fieldErrorsOf(error));
  const filter: AttemptsFilter = search.email
    ? { by: "addressKey", value: search.email.key }
    : { by: "userKey", value: userKeyOfId(search.user_id ?? "") };
  return ok(await findAttempts(runtime.db, filter, search));
});
