import { postedFormKey } from "./form-key.ts";
import type { Submission } from "./page-route.ts";
import { confirmPage, deadLinkPage, notRenewedPage, verifiedPage } from "./views/link.ts";
import { limitPage } from "./views/trouble.ts";
import { about, goOn, goToRequest, restOfPath, show, underAppOf, type Visit } from "./visit.ts";

const tokenOf = (visit: Visit) => restOfPath(visit, "/v/");

export async function showLink(visit: Visit): Promise<Response> {
  const { runtime, caller } = visit;
  const found = await runtime.operations.openLink({ token: tokenOf(visit), caller });
  if (found?.status === "verified") return show(about(visit, found), verifiedPage, found, "before");
  return found?.usable
    ? show(about(visit, found), confirmPage, found)
    : show(underAppOf(visit, found), deadLinkPage);
}

export async function confirmLink(post: Submission): Promise<Response> {
  const { runtime, caller } = post;
  const result = await runtime.operations.confirm({ token: tokenOf(post), caller });
  // A browser shows the answer to the second half of a double click, so that one moves on as well.
  const hasSucceeded = result.outcome === "verified" || ("reason" in result && result.reason === "used");
  return hasSucceeded && result.target
    ? goOn(post, result.target)
    : show(underAppOf(post, result.target), deadLinkPage);
}

/** Only who holds a real link gets further than the last line, and tokens cannot be guessed. */
export async function renewLink(post: Submission): Promise<Response> {
  const { runtime, form, caller } = post;
  const call = { caller, idempotencyKey: postedFormKey(form) };
  const result = await runtime.operations.resend({ ...call, token: tokenOf(post) });
  if (result.outcome === "accepted") return goToRequest(post, result.requestId);
  const own = underAppOf(post, "target" in result ? result.target : undefined);
  if (result.outcome === "rate_limited") return show(own, limitPage, result.retryAfterSeconds, form);
  return show(own, notRenewedPage);
}
