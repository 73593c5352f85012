import { isPublic } from "../base/caller.ts";
import { digestOf } from "../base/ids.ts";
import { DEFAULT_METHOD, DEFAULT_PURPOSE, defaultLifetimeOf } from "../contract/states.ts";
import type { MailCall, RequestCall } from "./calls.ts";

// A fingerprint tells a repeat from a reused idempotency key. It is stored, so the same call must always give the same.

// A stranger who guesses the host app's idempotency key must not be handed its request ID.
const fingerprintOf = ({ caller }: MailCall, asked: unknown) =>
  digestOf(JSON.stringify([!isPublic(caller), asked]));

export const fingerprintOfResend = (call: MailCall, verificationId: string) =>
  fingerprintOf(call, verificationId);

/** A field that is not named here counts by its name where it is given, and changes nothing where it is not. */
export function fingerprintOfRequest(request: RequestCall): string {
  const { caller, traceparent, idempotencyKey, externalId, acceptLanguage, bulk, ...asked } = request;
  const { address, method, lifetimeSeconds, locale, redirectUrl, metadata, ...others } = asked;
  const given = Object.entries(others).filter(
    ([name, value]) => value != null && !(name === "purpose" && value === DEFAULT_PURPOSE),
  );
  return fingerprintOf(request, [
    // A `reverify` asks for whichever address is proven, and that may change before its repeat comes.
    request.purpose === "reverify" ? null : address?.identity,
    method ?? DEFAULT_METHOD,
    lifetimeSeconds ?? defaultLifetimeOf(request.purpose),
    locale,
    redirectUrl,
    sorted(metadata),
    ...(given.length > 0 ? [sorted(Object.fromEntries(given))] : []),
  ]);
}

/** A repeat may list the same fields in another order. */
function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([name, inner]) => [name, sorted(inner)]));
}
