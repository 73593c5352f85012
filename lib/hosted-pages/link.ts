import type { Answer } from "../http/answer.ts";
import type { Located } from "../verifications/locate.ts";
import type { Standing } from "../verifications/status.ts";
import { postedFormKey } from "./form-key.ts";
import type { Submission } from "./page-route.ts";
import { showLimit } from "./show-limit.ts";
import {
  confirmPage,
  deadLinkPage,
  notRenewedPage,
  provenByAnotherPage,
  verifiedPage,
} from "./views/link.ts";
import { limitPage } from "./views/trouble.ts";
import { about, goOn, goToRequest, show, tokenOf, underAppOf, type Visit } from "./visit.ts";

const standingOf = ({ runtime, caller }: Visit, target: Located | undefined) =>
  target && runtime.operations.status({ requestId: target.requestId, caller });

/** For a link that can do nothing. Where its address is proven all the same, the person is told that instead. */
function showDead(visit: Visit, found: Standing | undefined, otherwise = deadLinkPage): Answer {
  if (found?.status === "verified") return show(about(visit, found), verifiedPage, found, "before");
  if (found?.provenByAnother) return show(about(visit, found), provenByAnotherPage);
  return show(underAppOf(visit, found), otherwise);
}

export async function showLink(visit: Visit): Promise<Answer> {
  const { runtime, caller } = visit;
  const found = await runtime.operations.openLink({ token: tokenOf(visit), caller });
  return found?.usable ? show(about(visit, found), confirmPage, found) : showDead(visit, found);
}

export async function confirmLink(post: Submission): Promise<Answer> {
  const { runtime, caller } = post;
  const result = await runtime.operations.confirm({ token: tokenOf(post), caller });
  if (result.outcome === "rate_limited") return showLimit(post, result.retryAfterSeconds);
  // A browser shows the answer to the second half of a double click, so that one moves on as well.
  const hasSucceeded = result.outcome === "verified" || ("reason" in result && result.reason === "used");
  return hasSucceeded && result.target
    ? goOn(post, result.target)
    : showDead(post, await standingOf(post, result.target));
}

/** The answer shows whether the link was real. That is safe, since links cannot be guessed. */
export async function renewLink(post: Submission): Promise<Answer> {
  const { runtime, form, caller } = post;
  const call = { caller, idempotencyKey: postedFormKey(form) };
  const result = await runtime.operations.resend({ ...call, token: tokenOf(post) });
  if (result.outcome === "accepted") return goToRequest(post, result.requestId);
  const target = "target" in result ? result.target : undefined;
  return result.outcome === "rate_limited"
    ? show(underAppOf(post, target), limitPage, result.retryAfterSeconds, form)
    : showDead(post, await standingOf(post, target), notRenewedPage);
}
