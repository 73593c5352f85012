import type { z } from "zod";
import { isPublic } from "../base/caller.ts";
import { userKeyOfId } from "../base/ids.ts";
import { scrub } from "../base/redact.ts";
import { appOf } from "../config/apps.ts";
import { emailField, userIdField } from "../contract/fields.ts";
import type { FieldError } from "../contract/problems.ts";
import { DEFAULT_PURPOSE } from "../contract/states.ts";
import type { acceptance, requestBody } from "../contract/verifications.ts";
import { aboutAddress } from "../events/refusals.ts";
import type { Requested } from "../operations.ts";
import type { RequestCall } from "../verifications/calls.ts";
import { acceptLanguageOf, appNamed, type Call, onBehalfOf } from "./call.ts";
import { isAllowedRedirect } from "./redirect-url.ts";
import { invalidInput, problemReply, type Reply, refusalReply } from "./reply.ts";

type RequestBody = z.output<typeof requestBody>;

const NEXT_CHECK_AFTER_SECONDS = 5;

export const acceptedReply = (requestId: string): Reply<z.output<typeof acceptance>, 202> => ({
  status: 202,
  body: { status: "accepted", request_id: requestId, next_check_after_seconds: NEXT_CHECK_AFTER_SECONDS },
});

export function requestReply(result: Requested) {
  if (result.outcome === "accepted") return acceptedReply(result.requestId);
  if (result.outcome === "no_proven_address") {
    return invalidInput([{ field: "user_id", message: "has no proven address, which a reverify needs" }]);
  }
  if (result.outcome === "not_the_proven_address") {
    return invalidInput([{ field: "email", message: "is not the user's proven address: leave it out" }]);
  }
  if (result.outcome !== "domain_not_allowed") return refusalReply(result);
  return problemReply(result.outcome, {
    errors: [{ field: "email", message: "is at a domain that is not accepted" }],
  });
}

export function requestOf(call: Call, body: RequestBody, idempotencyKey?: string): RequestCall {
  // `app` has gone into the caller.
  const {
    app: _app,
    email,
    user_id,
    purpose,
    action,
    client_ip,
    method,
    expires_in,
    redirect_url,
    metadata,
    locale,
    ...unread
  } = body;
  // The compiler stops here for a field that the contract has and the operation would never hear of.
  unread satisfies Record<string, never>;
  const request = {
    caller: onBehalfOf(call, client_ip),
    idempotencyKey,
    address: email,
    externalId: user_id,
    purpose,
    action,
    method,
    lifetimeSeconds: expires_in,
    redirectUrl: redirect_url,
    metadata,
    locale,
    acceptLanguage: acceptLanguageOf(call),
  };
  if (email) return { ...request, address: email };
  if (purpose === "reverify" && user_id !== undefined) return { ...request, purpose, externalId: user_id };
  throw new Error("a request that names nobody passed its checks");
}

/** The faults of a request that only its caller or the settings show. A public caller learns nothing of the origins. */
export function checkRequest(
  call: Call,
  { app, purpose = DEFAULT_PURPOSE, user_id, redirect_url: url }: RequestBody,
): FieldError[] {
  const { runtime, caller } = call;
  if (app !== undefined && appNamed(call, app)?.name !== caller.app) {
    return [
      { field: "app", message: isPublic(caller) ? "is not a known app" : "is not the app of this key" },
    ];
  }
  if (purpose !== DEFAULT_PURPOSE && user_id === undefined && !isPublic(caller)) {
    return [{ field: "user_id", message: `is required for the purpose ${purpose}` }];
  }
  const origins = appOf(runtime.settings, caller.app).POSTPROOF_REDIRECT_ORIGINS;
  if (!url || isPublic(caller) || isAllowedRedirect(url, origins)) return [];
  return [{ field: "redirect_url", message: "is not a plain URL on one of POSTPROOF_REDIRECT_ORIGINS" }];
}

/** Keeps the refusal under whatever of the body is sound, so that a search for the person finds it. */
export async function refuseRequest({ runtime, caller }: Call, errors: FieldError[], body: unknown) {
  const given: { email?: unknown; user_id?: unknown } = Object(body);
  const externalId = isPublic(caller) ? undefined : userIdField.safeParse(given.user_id).data;
  const address = emailField.safeParse(given.email).data;
  const reply = invalidInput(errors);
  await runtime.operations.recordRefusal({
    caller,
    reason: "invalid_input",
    detail: scrub(reply.body.detail ?? ""),
    about: address && aboutAddress(caller, address),
    userKey: externalId && userKeyOfId(caller.app, externalId),
  });
  return reply;
}
