import type { Answer } from "../http/answer.ts";
import { isAddressTyped } from "../verifications/purposes.ts";
import { postedFormKey } from "./form-key.ts";
import type { Submission } from "./page-route.ts";
import { showLimit } from "./show-limit.ts";
import { formPage, returnToAppPage } from "./views/form.ts";
import { closedPage, expiredPage, inboxPage, type Remark } from "./views/inbox.ts";
import { provenByAnotherPage, verifiedPage } from "./views/link.ts";
import { formPath } from "./views/parts.ts";
import { notFoundPage } from "./views/trouble.ts";
import { about, goOn, goToRequest, redirectOf, requestIdOf, show, type Visit } from "./visit.ts";

const statusOf = (visit: Visit) =>
  visit.runtime.operations.status({ requestId: requestIdOf(visit), caller: visit.caller });

async function showStatus(visit: Visit, remark?: Remark): Promise<Answer> {
  const found = await statusOf(visit);
  if (!found) return show(visit, notFoundPage);
  const own = about(visit, found);
  if (found.status === "verified") {
    if (visit.request.method === "POST") return goOn(visit, found);
    return redirectOf(visit, found) ?? show(own, verifiedPage, found, "now");
  }
  if (found.status === "pending") return show(own, inboxPage, found, remark);
  if (found.provenByAnother) return show(own, provenByAnotherPage);
  return found.resendable ? show(own, expiredPage, found, remark) : show(own, closedPage);
}

export const showInbox = (visit: Visit) =>
  showStatus(visit, visit.query.has("resent") ? "resent" : undefined);

export async function submitCode(post: Submission): Promise<Answer> {
  const { runtime, form, caller } = post;
  const code = form.get("code") ?? "";
  const result = await runtime.operations.confirm({ requestId: requestIdOf(post), code, caller });
  if (result.outcome === "verified") return goOn(post, result.target);
  if (result.outcome === "rejected")
    return showStatus(post, result.reason === "malformed" ? "not_a_code" : "wrong_code");
  return result.budget === "confirm_per_ip"
    ? showLimit(post, result.retryAfterSeconds)
    : showStatus(post, "codes_spent");
}

export async function sendAgain(post: Submission): Promise<Answer> {
  const { runtime, form, caller } = post;
  const result = await runtime.operations.resend({
    requestId: requestIdOf(post),
    caller,
    idempotencyKey: postedFormKey(form),
  });
  if (result.outcome === "accepted") return goToRequest(post, result.requestId, { resent: "1" });
  return showStatus(post, result.outcome === "rate_limited" ? "resends_spent" : undefined);
}

/** Ends the verification, so that whoever has the wrong inbox cannot use its mail, and leads to where it began. */
export async function correctAddress(post: Submission): Promise<Answer> {
  const { runtime, form, caller } = post;
  const found = await statusOf(post);
  if (!found || !isAddressTyped(found)) return showStatus(post);
  const { outcome } = await runtime.operations.cancel({ requestId: found.requestId, caller });
  if (outcome !== "cancelled") return showStatus(post);
  const own = about(post, found);
  if (found.begunWithKey || !own.site.app.POSTPROOF_PUBLIC_REQUESTS) return show(own, returnToAppPage);
  // The form is the answer itself: a redirect would have to carry the address in its URL.
  return show(own, formPage, { typed: form.get("email") ?? "", action: formPath(own) });
}
