import { addressKeyOf } from "../../../../../lib/base/address.ts";
import { userKeyOfId } from "../../../../../lib/base/ids.ts";
import { CALLS } from "../../../../../lib/contract/calls.ts";
import { type AttemptsFilter, findAttempts } from "../../../../../lib/history/attempts.ts";
import { ok } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

// A POST, so that the address goes into no URL and no proxy's log.
export const POST = route(CALLS.searchAttempts, async ({ runtime, caller }, { body: search }) => {
  const filter: AttemptsFilter = search.email
    ? { by: "addressKey", value: addressKeyOf(caller.app, search.email) }
    : { by: "userKey", value: userKeyOfId(caller.app, search.user_id ?? "") };
  return ok(await findAttempts(runtime, caller, filter, search));
});
