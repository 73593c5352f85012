import * as unknownPage from "../app/[...unknown]/route.ts";
import * as unknownCall from "../app/api/v1/[...unknown]/route.ts";
import * as inbox from "../app/r/[requestId]/route.ts";
import * as link from "../app/v/[[...token]]/route.ts";
import type { CallContract } from "../lib/contract/call-contract.ts";
import { callsAt } from "../lib/contract/paths.ts";
import type { Answer } from "../lib/http/answer.ts";
import { preflight } from "../lib/http/cors.ts";
import { headersOf, problemReply } from "../lib/http/reply.ts";
import { API_HANDLERS } from "./api-handlers.ts";

export type DirectRoute = (request: Request) => Answer | Promise<Answer>;

// The server calls the handlers of the API and of these pages itself, because Next's router costs more than their work.
const DIRECT_PAGES: [method: string, path: RegExp, route: DirectRoute][] = [
  ["GET", /^\/r\/\w+$/, inbox.GET.answer],
  ["POST", /^\/r\/\w+$/, inbox.POST.answer],
  // In every spelling: Next would refuse a broken escape, and answer a trailing slash with a redirect that is cached.
  ["GET", /^\/v(\/|$)/, link.GET.answer],
  ["HEAD", /^\/v(\/|$)/, link.GET.answer],
  ["POST", /^\/v(\/|$)/, link.POST.answer],
];

const pathOf = (target: string) => target.split("?", 1)[0] ?? "";

/** A browser's question before a call that needs no key. */
export const isPreflight = (method = "", target = "") =>
  method === "OPTIONS" && Boolean(callsAt(pathOf(target))?.calls.some(({ auth }) => auth === "optional"));

/** The route of a request that does not go through Next. */
export function findDirectRoute(method = "", target = ""): DirectRoute | undefined {
  if (isPreflight(method, target)) return preflight.answer;
  const path = pathOf(target);
  const { calls, params = {} } = callsAt(path) ?? {};
  const call = calls?.find((call) => call.method === method);
  const handler = call && API_HANDLERS.get(call);
  const decoded = handler && decode(params);
  if (decoded) return (request) => handler.answer(request, { params: Promise.resolve(decoded) });
  const page = DIRECT_PAGES.find(([pageMethod, pattern]) => pageMethod === method && pattern.test(path));
  if (page) return page[2];
  if (wouldTripNext(method, path)) {
    if (!path.startsWith("/api/")) return unknownPage.GET.answer;
    return (request) => unknownCall.GET.answer(request, { params: Promise.resolve({}) });
  }
  return calls && !call && method !== "HEAD" && method !== "OPTIONS" ? () => wrongMethod(calls) : undefined;
}

/** A URL parser reads these as more than text: dot segments, a backslash and a fragment. */
const CHANGES_THE_PATH = /^(\.|%2e){1,2}$|[\\#]/i;

/** Undefined if a parameter has a broken escape, or would change the path. */
function decode(params: Record<string, string>) {
  const entries = Object.entries(params);
  if (entries.some(([, value]) => CHANGES_THE_PATH.test(value))) return undefined;
  try {
    return Object.fromEntries(entries.map(([name, value]) => [name, decodeURIComponent(value)]));
  } catch {
    return undefined;
  }
}

/** Next's own 405 has no body and no `Allow`. */
function wrongMethod(calls: CallContract[]): Answer {
  const methods = calls.map((call) => call.method);
  const reply = problemReply("method_not_allowed", { detail: `Use ${methods.join(" or ")}` });
  const headers = { ...headersOf(reply), allow: methods.join(", ") };
  return { status: reply.status, headers, body: JSON.stringify(reply.body) };
}

/** Next answers these with a bare 500: its own error pages, a broken escape, and what a `Request` cannot hold. */
function wouldTripNext(method: string, path: string): boolean {
  try {
    return (
      method === "TRACE" ||
      /^\*|^(\w+:\/\/[^/]*)?\/(_global-error|_error|500)\b/.test(decodeURIComponent(path))
    );
  } catch {
    return true;
  }
}
