import type { Caller } from "../base/caller.ts";
import { within } from "../base/unavailable.ts";
import { type Admission, hasBody, MAX_BODY_BYTES } from "../contract/call-contract.ts";
import { routeHandler } from "./answer.ts";
import { parseJson, readBody } from "./body.ts";
import {
  ANSWER_DEADLINE_MS,
  appNamed,
  bearerOf,
  type Call,
  callOf,
  ipDigestOfCall,
  noteFault,
} from "./call.ts";
import { corsHeaders } from "./cors.ts";
import { faultReply, headersOf, problemReply, type Reply, refusalReply } from "./reply.ts";

type Params = Record<string, unknown>;

/** What was sent beside the headers, not yet checked. */
export type Sent = { params: Params; bytes: Uint8Array };

const NO_BYTES = new Uint8Array();

/**
 * Makes a route handler that answers as the API does: API key, budget per IP address, size, deadline, faults and CORS.
 * A call of the API itself is made by `route`, from its contract.
 */
export function endpoint(admission: Admission, handle: (call: Call, sent: Sent) => Promise<Reply>) {
  const {
    auth,
    scope,
    needsPublicRequests,
    perIp,
    isCountedByHandler,
    maxBodyBytes = MAX_BODY_BYTES,
    deadlineMs = ANSWER_DEADLINE_MS,
  } = admission;
  const takesKey = auth === "required" || auth === "optional";

  async function admitAndHandle(call: Call, params: Params, bytes: Uint8Array | undefined): Promise<Reply> {
    const { operations, settings } = call.runtime;
    const authorization = takesKey ? call.request.headers.get("authorization") : null;
    const bearer = bearerOf(authorization);
    const apiKey = bearer === undefined ? undefined : await operations.findApiKey(bearer);

    if (apiKey && !settings.apps.has(apiKey.app)) {
      return problemReply("unauthorized", { detail: `POSTPROOF_APPS does not list its app, ${apiKey.app}` });
    }
    const named = needsPublicRequests && !apiKey && bytes && appNamed(call, Object(parseJson(bytes)).app);
    const caller: Caller = {
      ...call.caller,
      apiKey,
      app: apiKey?.app ?? (named || undefined)?.name ?? call.caller.app,
    };

    function checkAndHandle(caller: Caller) {
      // A wrong key is never treated as no key.
      if (!apiKey && (authorization !== null || auth === "required")) return problemReply("unauthorized");
      if (apiKey && scope && !apiKey.scopes.includes(scope)) {
        return problemReply("forbidden", { detail: `It needs the scope ${scope}` });
      }
      if (!bytes) return problemReply("body_too_large", { detail: `The limit is ${maxBodyBytes} bytes` });
      return handle({ ...call, caller }, { params, bytes });
    }
    if (!perIp || apiKey) return checkAndHandle(caller);

    const counted = { ...caller, ipDigest: ipDigestOfCall({ ...call, caller }) };
    // Where the handler counts, only a call that is turned away before it is left to be counted here.
    const reply = isCountedByHandler && (await checkAndHandle(counted));
    if (reply?.isHandled) return reply;
    const refusal = await operations.admit(perIp, counted, () => ({
      ...Object(bytes && parseJson(bytes)),
      ...params,
    }));
    return refusal ? refusalReply(refusal) : (reply ?? checkAndHandle(counted));
  }

  return routeHandler(async (request, context: { params: Promise<Params> }) => {
    const call = callOf(request);
    let reply: Reply;
    try {
      // A POST that needs no body is held to the limit too.
      const bytes = hasBody(request.method) ? await readBody(request, maxBodyBytes) : NO_BYTES;
      reply = await within(deadlineMs, admitAndHandle(call, await context.params, bytes));
    } catch (error) {
      reply = faultReply(noteFault(call, error));
    }
    const headers = headersOf(reply);
    if (auth === "optional") {
      Object.assign(headers, corsHeaders(call.runtime.settings, request.headers.get("origin"), reply.app));
    }
    const body = reply.contentType ? String(reply.body) : JSON.stringify(reply.body);
    return { status: reply.status, headers, body };
  });
}
