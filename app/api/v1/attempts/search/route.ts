import { userKeyOfId } from "../../../../../lib/base/ids.ts";
import { CALLS } from "../../../../../lib/contract/calls.ts";
import { type AttemptsFilter, findAttempts } from "../../../../../lib/history/attempts.ts";
import { ok } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

// A POST, so that the address goes into no URL and no proxy's log.
export const POST = route(CALLS.searchAttempts, async ({ runtime }, { body: search }) => {
  const filter: AttemptsFilter = search.email
    ? { by: "addressKey", value: search.email.key }
    : { by: "userKey", value: userKeyOfId(search.user_id ?? "") };
  return ok(await findAttempts(runtime, filter, search));
});
