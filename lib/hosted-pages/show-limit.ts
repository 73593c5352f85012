import type { Answer } from "../http/answer.ts";
import { limitPage } from "./views/trouble.ts";
import { about, goOn, requestIdOf, show, tokenOf, underAppOf, type Visit } from "./visit.ts";

function standingInPath(visit: Visit) {
  const { path, runtime, caller } = visit;
  if (path.startsWith("/v/")) return runtime.operations.status({ token: tokenOf(visit), caller });
  if (path.startsWith("/r/")) return runtime.operations.status({ requestId: requestIdOf(visit), caller });
  return undefined;
}

/** Answers a form whose IP address has spent its budget. It tells no more than an admitted post would. */
export async function showLimit(visit: Visit, retryAfterSeconds: number): Promise<Answer> {
  const found = await standingInPath(visit);
  // The first half of a double click may have succeeded with the last try.
  if (found?.status === "verified") return goOn(visit, found);
  const isDeadLink = visit.path.startsWith("/v/") && !found?.usable;
  const own = found && !isDeadLink ? about(visit, found) : underAppOf(visit, found);
  // The refusal is recorded under the visit's own reference.
  return show({ ...own, reference: visit.reference }, limitPage, retryAfterSeconds, visit.form);
}
