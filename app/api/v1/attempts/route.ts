import { attemptsQuery } from "../../../../lib/contract/attempts.ts";
import { type AttemptsFilter, findAttempts } from "../../../../lib/history/attempts.ts";
import { endpoint } from "../../../../lib/http/endpoint.ts";
import { fieldErrorsOf, invalidInput, ok } from "../../../../lib/http/reply.ts";

export const GET = endpoint({ key: "required" }, async ({ runtime, request }) => {
  const { data: query, error } = attemptsQuery.safeParse(
    Object.fromEntries(new URL(request.url).searchParams),
  );
  if (error) return invalidInput(fieldErrorsOf(error));
  const filter: AttemptsFilter = query.request_id
    ? { by: "requestId", value: query.request_id.toLowerCase() }
    : { by: "correlationId", value: query.correlation_id ?? "" };
  return ok(await findAttempts(runtime.db, filter, query));
});
