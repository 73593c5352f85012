import { CALLS } from "../../../../lib/contract/calls.ts";
import { type AttemptsFilter, findAttempts } from "../../../../lib/history/attempts.ts";
import { ok } from "../../../../lib/http/reply.ts";
import { route } from "../../../../lib/http/route.ts";

export const GET = route(CALLS.listAttempts, async ({ runtime, caller }, { query }) => {
  const filter: AttemptsFilter = query.request_id
    ? { by: "requestId", value: query.request_id.toLowerCase() }
    : { by: "correlationId", value: query.correlation_id ?? "" };
  return ok(await findAttempts(runtime, caller, filter, query));
});
