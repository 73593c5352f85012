import { CALLS } from "../../../../lib/contract/calls.ts";
import { findAttempts } from "../../../../lib/history/attempts.ts";
import { ok } from "../../../../lib/http/reply.ts";
import { route } from "../../../../lib/http/route.ts";

export const GET = route(CALLS.listAttempts, async ({ runtime, caller }, { query }) => {
  const { request_id, correlation_id = "" } = query;
  if (!request_id)
    return ok(await findAttempts(runtime, caller, { by: "correlationId", value: correlation_id }, query));
  const filter = { by: "requestId", value: request_id } as const;
  return ok(await runtime.operations.findAttemptsOfRequest({ caller, filter, page: query }));
});
