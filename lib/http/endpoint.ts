import type { Caller } from "../base/caller.ts";
import { within } from "../base/unavailable.ts";
import { MAX_BODY_BYTES, parseJson, readBody } from "./body.ts";
import { ANSWER_DEADLINE_MS, type Call, callOf, ipDigestOfCall, noteFault } from "./call.ts";
import { faultReply, headersOf, problemReply, type Reply, refusalReply } from "./reply.ts";

export type ApiCall<Params = unknown> = Call & {
  params: Params;
  /** The parsed JSON, where the endpoint takes a body. */
  body: unknown;
  /** The body as it came. */
  bytes?: Uint8Array;
};

type Rules = {
  /** `signature` leaves it to the handler to check who calls, before it parses the body. */
  key: "required" | "optional" | "signature";
  perIp?: "request_per_ip" | "confirm_per_ip";
  /** The most bytes of JSON that it takes. */
  body?: number;
  deadlineMs?: number;
};

export const JSON_BODY = MAX_BODY_BYTES;
const NO_BYTES = new Uint8Array();

/** Makes a route handler of the API: key, budget per caller, body, deadline, faults and CORS. */
export function endpoint<Params>(rules: Rules, handle: (call: ApiCall<Params>) => Promise<Reply>) {
  const maxBytes = rules.body ?? MAX_BODY_BYTES;

  async function admitAndHandle(call: Call, params: Params, bytes: Uint8Array | undefined): Promise<Reply> {
    const { operations } = call.runtime;
    const isSigned = rules.key === "signature";
    const authorization = isSigned ? null : call.request.headers.get("authorization");
    const key = /^\s*bearer\s+(\S+)\s*$/i.exec(authorization ?? "")?.[1];
    const apiKey = key === undefined ? undefined : await operations.findApiKey(key);

    let caller: Caller = { ...call.caller, apiKey };
    if (rules.perIp && !apiKey) {
      const counted = { ...caller, ipDigest: ipDigestOfCall(call) };
      const refusal = await operations.admit(rules.perIp, counted);
      if (refusal) return refusalReply(refusal);
      caller = counted;
    }
    // A wrong key is never treated as no key.
    if (!apiKey && (authorization !== null || rules.key === "required")) return problemReply("unauthorized");

    if (!bytes) return problemReply("body_too_large", { detail: `The limit is ${maxBytes} bytes` });
    const body = rules.body && !isSigned ? parseJson(bytes) : undefined;
    if (rules.body && body === undefined && !isSigned) return problemReply("invalid_json");
    return handle({ ...call, caller, params, body, bytes });
  }

  return async (request: Request, context: { params: Promise<Params> }): Promise<Response> => {
    const call = callOf(request);
    let reply: Reply;
    try {
      // A POST that needs no body is held to the limit too.
      const bytes = request.method === "POST" ? await readBody(request, maxBytes) : NO_BYTES;
      reply = await within(
        rules.deadlineMs ?? ANSWER_DEADLINE_MS,
        admitAndHandle(call, await context.params, bytes),
      );
    } catch (error) {
      reply = faultReply(noteFault(call, error));
    }
    const headers =
      rules.key === "optional" ? Object.assign(headersOf(reply), corsHeaders(call)) : headersOf(reply);
    const text = reply.contentType ? String(reply.body) : JSON.stringify(reply.body);
    return new Response(text, { status: reply.status, headers });
  };
}

function corsHeaders({ request, runtime }: Call): Record<string, string> {
  const origin = request.headers.get("origin");
  if (!origin || !runtime.settings.POSTPROOF_REDIRECT_ORIGINS.includes(origin)) return {};
  return {
    "access-control-allow-origin": origin,
    "access-control-expose-headers": "Retry-After, X-Correlation-ID",
  };
}

/** `Authorization` is not among the allowed headers: a key has no place in a browser. */
export function preflight(request: Request): Response {
  const headers = {
    ...corsHeaders(callOf(request)),
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "Content-Type, Idempotency-Key, X-Correlation-ID",
    "access-control-max-age": "7200",
    "cache-control": "no-store",
  };
  return new Response(null, { status: 204, headers });
}
