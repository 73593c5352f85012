import { within } from "../base/unavailable.ts";
import { coversOrigin } from "../config/redirect-origins.ts";
import type { Admission, IpBudget } from "../contract/call-contract.ts";
import { type Answer, routeHandler } from "../http/answer.ts";
import { readBody } from "../http/body.ts";
import { ANSWER_DEADLINE_MS, callOf, ipDigestOfCall, noteFault } from "../http/call.ts";
import { showLimit } from "./show-limit.ts";
import { refusedPage, unavailablePage } from "./views/trouble.ts";
import { show, type Visit, visitOf } from "./visit.ts";

/** A posted form, with the caller that it is counted against. */
export type Submission = Visit & { caller: { ipDigest: string } };

type Action = Pick<Admission, "isCountedByHandler"> & {
  perIp: IpBudget;
  handle(post: Submission): Promise<Answer>;
};

async function orTroublePage(visit: Visit, answer: Promise<Answer>): Promise<Answer> {
  try {
    return await within(ANSWER_DEADLINE_MS, answer);
  } catch (error) {
    return show(visit, unavailablePage, noteFault(visit, error), visit.form);
  }
}

/** Makes the route handler of a page, which answers with a page whatever goes wrong. */
export const pageRoute = (handle: (visit: Visit) => Promise<Answer>) =>
  routeHandler((request) => {
    const visit = visitOf(callOf(request));
    return orTroublePage(visit, handle(visit));
  });

/** Else any site could spend its visitors' budgets on mail to strangers. Our own pages send `Origin: null`. */
function isFromElsewhere({ request, site }: Visit): boolean {
  const [relation, origin] = [request.headers.get("sec-fetch-site"), request.headers.get("origin") ?? "null"];
  if (coversOrigin([site.app.PUBLIC_URL, ...site.app.POSTPROOF_REDIRECT_ORIGINS], origin)) return false;
  if (relation) return relation !== "same-origin" && relation !== "none";
  return origin !== "null" && URL.parse(origin)?.host !== request.headers.get("host");
}

async function admitAndHandle(visit: Visit, { perIp, isCountedByHandler, handle }: Action, isWhole: boolean) {
  const post = { ...visit, caller: { ...visit.caller, ipDigest: ipDigestOfCall(visit) } };
  const fault = isWhole ? isFromElsewhere(visit) && 403 : 413;
  if (isCountedByHandler && !fault) return handle(post);
  const refusal = await visit.runtime.operations.admit(perIp, post.caller, () => ({
    email: visit.form.get("email"),
    token: /^\/v\/(.+)/.exec(visit.path)?.[1],
    request_id: /^\/r\/(.+)/.exec(visit.path)?.[1],
  }));
  if (refusal) return showLimit(visit, refusal.retryAfterSeconds);
  return fault ? show(visit, refusedPage, fault) : handle(post);
}

/** Makes the route handler of a page's forms. A form names its action in the field `intent`, or gets `usual`. */
export function formRoute(usual: Action, others: Record<string, Action> = {}) {
  const actions = new Map(Object.entries(others));
  return routeHandler(async (request) => {
    const bytes = await readBody(request);
    const visit = { ...visitOf(callOf(request)), form: new URLSearchParams(new TextDecoder().decode(bytes)) };
    const action = actions.get(visit.form.get("intent") ?? "") ?? usual;
    const answer = await orTroublePage(visit, admitAndHandle(visit, action, bytes !== undefined));
    // The rest of the body is never read, so the connection cannot carry another request.
    if (!bytes) answer.headers.connection = "close";
    return answer;
  });
}
