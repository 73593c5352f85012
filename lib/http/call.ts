import type { Caller } from "../base/caller.ts";
import { correlationIdFrom } from "../base/ids.ts";
import { describeError } from "../base/redact.ts";
import { isUnavailable } from "../base/unavailable.ts";
import { ipDigestOf } from "../budgets/ip-digest.ts";
import { appAtHost } from "../config/hosts.ts";
import { faultOf } from "../db/errors.ts";
import type { Runtime } from "../runtime.ts";
import { sharedRuntime } from "./shared-runtime.ts";

/** Set by the server in front, which sees the socket and overwrites whatever the caller sent. */
export const CALLER_HEADER = "x-postproof-caller";
export const CORRELATION_HEADER = "x-correlation-id";

/** With the database away, a caller has its answer within five seconds. */
export const ANSWER_DEADLINE_MS = 4500;

/** What any handler, of the API or of a page, knows about a request. */
export type Call = { request: Request; runtime: Runtime; caller: Caller };

export function callOf(request: Request): Call {
  const correlationId = correlationIdFrom(request.headers.get(CORRELATION_HEADER));
  const traceparent = request.headers.get("traceparent") ?? undefined;
  const runtime = sharedRuntime();
  const app = appAtHost(runtime.settings, request.headers.get("host")).name;
  return { request, runtime, caller: { app, correlationId, traceparent } };
}

/** The app that a public caller has named, if this process knows it. */
export const appNamed = ({ runtime }: Call, name: unknown) =>
  typeof name === "string" ? runtime.settings.apps.get(name.trim().toLowerCase()) : undefined;

export const inApp = <Some extends Call>(call: Some, app: string): Some => ({
  ...call,
  caller: { ...call.caller, app },
});

export const bearerOf = (authorization: string | null | undefined) =>
  /^\s*bearer\s+(\S+)\s*$/i.exec(authorization ?? "")?.[1];

export const ipDigestOfCall = ({ request, runtime, caller }: Call) =>
  ipDigestOf(runtime.settings, caller.app, request.headers.get(CALLER_HEADER) ?? "");

/** The caller, counted as the person whose `client_ip` the host app has passed on. */
export const onBehalfOf = ({ runtime, caller }: Call, clientIp: string | undefined): Caller =>
  clientIp === undefined
    ? caller
    : { ...caller, ipDigest: ipDigestOf(runtime.settings, caller.app, clientIp) };

export function acceptLanguageOf({ request }: Call): string | undefined {
  const value = request.headers.get("accept-language")?.slice(0, 200);
  return value && value !== "*" ? value : undefined;
}

/** Logs and counts a fault, and says whether asking again may help. */
export function noteFault({ runtime, caller }: Call, error: unknown): "unavailable" | "internal_error" {
  const unavailable = isUnavailable(error);
  runtime.counters.add("fault", faultOf(error));
  runtime.log.error({ correlation_id: caller.correlationId, error: describeError(error) }, "call failed");
  return unavailable ? "unavailable" : "internal_error";
}
