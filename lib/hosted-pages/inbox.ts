import { postedFormKey } from "./form-key.ts";
import type { Submission } from "./page-route.ts";
import { closedPage, expiredPage, inboxPage, type Remark } from "./views/inbox.ts";
import { verifiedPage } from "./views/link.ts";
import { notFoundPage } from "./views/trouble.ts";
import { about, goOn, goToRequest, redirectOf, restOfPath, show, type Visit } from "./visit.ts";

const requestIdOf = (visit: Visit) => restOfPath(visit, "/r/");

async function showStatus(visit: Visit, remark?: Remark): Promise<Response> {
  const found = await visit.runtime.operations.status({
    requestId: requestIdOf(visit),
    caller: visit.caller,
  });
  if (!found) return show(visit, notFoundPage);
  const own = about(visit, found);
  if (found.status === "verified") {
    if (visit.request.method === "POST") return goOn(visit, found);
    return redirectOf(visit, found) ?? show(own, verifiedPage, found, "now");
  }
  if (found.status === "pending") return show(own, inboxPage, found, remark);
  return found.resendable ? show(own, expiredPage, found, remark) : show(own, closedPage);
}

export const showInbox = (visit: Visit) =>
  showStatus(visit, visit.query.has("resent") ? "resent" : undefined);

export async function submitCode(post: Submission): Promise<Response> {
  const { runtime, form, caller } = post;
  const code = form.get("code") ?? "";
  const result = await runtime.operations.confirm({ requestId: requestIdOf(post), code, caller });
  if (result.outcome === "verified") return goOn(post, result.target);
  if (result.outcome === "rate_limited") return showStatus(post, "codes_spent");
  return showStatus(post, result.reason === "malformed" ? "not_a_code" : "wrong_code");
}

export async function sendAgain(post: Submission): Promise<Response> {
  const { runtime, form, caller } = post;
  const result = await runtime.operations.resend({
    requestId: requestIdOf(post),
    caller,
    idempotencyKey: postedFormKey(form),
  });
  if (result.outcome === "accepted") return goToRequest(post, result.requestId, { resent: "1" });
  return showStatus(post, result.outcome === "rate_limited" ? "resends_spent" : undefined);
}
