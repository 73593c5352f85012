import querystring from "node:querystring";
import type { Answer } from "../http/answer.ts";
import { acceptLanguageOf, appNamed, type Call, inApp } from "../http/call.ts";
import { withRequestId } from "../http/redirect-url.ts";
import type { Located } from "../verifications/locate.ts";
import { PRIVATE_HEADERS, renderPage } from "./layout.ts";
import type { Page, Reader } from "./page.ts";
import { sharedSites } from "./shared-site.ts";

/** One request for a page. As a `Reader` it knows nothing of any verification. */
export type Visit = Call &
  Reader & {
    path: string;
    /** From `?locale=`. */
    locale?: string;
    query: URLSearchParams;
    /** What was posted. */
    form: URLSearchParams;
  };

export function visitOf(atHost: Call): Visit {
  const { pathname: path, searchParams: query } = new URL(atHost.request.url);
  const call = inApp(atHost, appNamed(atHost, query.get("app"))?.name ?? atHost.caller.app);
  const site = sharedSites()(call.caller.app);
  const locale = /^[\w.@-]{1,40}$/.exec(query.get("locale")?.trim() ?? "")?.[0];
  const language = site.chooseLanguage(locale ?? acceptLanguageOf(call));
  const form = new URLSearchParams();
  return { ...call, site, language, reference: call.caller.correlationId, path, locale, query, form };
}

/** Unlike a router's decoding, this does not throw at a stray `%` that a mail client pulled into a link. */
const restOfPath = ({ path }: Visit, prefix: string) => querystring.unescape(path.slice(prefix.length));

export const tokenOf = (visit: Visit) => restOfPath(visit, "/v/");
export const requestIdOf = (visit: Visit) => restOfPath(visit, "/r/");

/** The visit with the brand of the app that `found` belongs to. It shows nothing else of `found`. */
export function underAppOf(visit: Visit, found: { app: string } | undefined): Visit {
  if (!found) return visit;
  const site = sharedSites()(found.app);
  return { ...visit, site, language: site.chooseLanguage(visit.locale ?? acceptLanguageOf(visit)) };
}

/** The visit under the attempt's own app, in the language of its mail, and with its reference. */
export function about(visit: Visit, attempt: Located): Visit {
  const own = underAppOf(visit, attempt);
  const language = visit.locale || !attempt.locale ? own.language : own.site.chooseLanguage(attempt.locale);
  return { ...own, language, reference: attempt.correlationId };
}

export function show<More extends unknown[]>(
  visit: Visit,
  view: (reader: Reader, ...more: More) => Page,
  ...more: More
): Answer {
  return renderPage(visit, view(visit, ...more));
}

const seeOther = (location: string): Answer => ({
  status: 303,
  headers: { ...PRIVATE_HEADERS, location },
  body: null,
});

export function goToRequest({ locale }: Visit, requestId: string, marks: Record<string, string> = {}) {
  const query = String(new URLSearchParams({ ...(locale && { locale }), ...marks }));
  return seeOther(`/r/${requestId}${query && `?${query}`}`);
}

/**
 * A browser is shown "verified", and moves on from there. A redirect would count as part of the form's post, as would
 * each of the host app's own after it, and `form-action` cannot allow them all. And where the last leads to a native
 * app, the browser stays on the page that it had.
 */
export const redirectOf = ({ request }: Visit, { redirectUrl, requestId }: Located) =>
  redirectUrl && !request.headers.get("accept")?.includes("text/html")
    ? seeOther(withRequestId(redirectUrl, requestId))
    : undefined;

/** After success. The page that follows can be reloaded, and its address holds no token. */
export const goOn = (visit: Visit, found: Located) =>
  redirectOf(visit, found) ?? goToRequest(visit, found.requestId);
