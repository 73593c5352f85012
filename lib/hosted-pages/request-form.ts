import { ADDRESS_FAULTS, parseAddress } from "../base/address.ts";
import type { Answer } from "../http/answer.ts";
import { acceptLanguageOf, appNamed } from "../http/call.ts";
import { postedFormKey } from "./form-key.ts";
import { showNotFound } from "./not-found.ts";
import type { Submission } from "./page-route.ts";
import { suggestAddress } from "./suggest-address.ts";
import { formPage, startInAppPage } from "./views/form.ts";
import { limitPage } from "./views/trouble.ts";
import { goToRequest, show, type Visit } from "./visit.ts";

/** The answer where there is no form: `?app=` names no app, or the app takes no public requests. */
function withoutForm(visit: Visit) {
  const named = visit.query.get("app");
  if (named && !appNamed(visit, named)) return showNotFound(visit);
  return visit.site.app.POSTPROOF_PUBLIC_REQUESTS ? undefined : show(visit, startInAppPage);
}

export const showForm = async (visit: Visit) => withoutForm(visit) ?? show(visit, formPage);

export async function submitAddress(post: Submission): Promise<Answer> {
  const { runtime, form, caller } = post;
  const refused = withoutForm(post);
  if (refused) return refused;
  const typed = form.get("email") ?? "";
  const address = parseAddress(typed);
  if ("fault" in address) {
    const detail = `email ${ADDRESS_FAULTS[address.fault]}`;
    await runtime.operations.recordRefusal({ caller, reason: "invalid_input", detail });
    return show(post, formPage, { typed, fault: address.fault, suggestion: suggestAddress(typed) });
  }
  // `hinted` is the address whose hint the person has seen. Only the form itself posts that field.
  const suggestion = form.has("hinted") && form.get("hinted") !== typed && suggestAddress(typed);
  if (suggestion) return show(post, formPage, { typed, suggestion });

  const result = await runtime.operations.request({
    caller,
    idempotencyKey: postedFormKey(form),
    address,
    locale: post.locale,
    acceptLanguage: acceptLanguageOf(post),
  });
  if (result.outcome === "accepted") return goToRequest(post, result.requestId);
  if (result.outcome === "rate_limited") return show(post, limitPage, result.retryAfterSeconds, form);
  if (result.outcome === "domain_not_allowed") return show(post, formPage, { typed, fault: result.outcome });
  return show(post, formPage, { typed });
}
