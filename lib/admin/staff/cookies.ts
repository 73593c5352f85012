import { timingSafeEqual } from "node:crypto";
import { parseCookies } from "better-auth/cookies";
import { digestOf, randomHex } from "../../base/ids.ts";
import { keyedDigest } from "../../base/keyed-digest.ts";
import type { Settings } from "../../config/settings.ts";
import { accountOf, type Member } from "./members.ts";

// The cookies that sign-in keeps beside Better Auth's.

const DAY_SECONDS = 24 * 3600;

function cookieNamed(settings: Settings, suffix: string, seconds: number) {
  const isSecure = settings.defaultApp.PUBLIC_URL.startsWith("https:");
  const name = `${isSecure ? "__Secure-" : ""}postproof.${suffix}`;
  const attributes = `Max-Age=${seconds}; Path=/admin/api; HttpOnly; SameSite=Lax${isSecure ? "; Secure" : ""}`;
  return {
    read: (request: Request) => parseCookies(request.headers.get("cookie") ?? "").get(name),
    /** The value of a `Set-Cookie` header. */
    write: (value: string) => `${name}=${encodeURIComponent(value)}; ${attributes}`,
  };
}

/** The page at which a single sign-on began. It outlives Better Auth's state, whose expiry is one of the failures. */
export const returnCookie = (settings: Settings) => cookieNamed(settings, "return_to", DAY_SECONDS);

/** Marks a browser in which this person has signed in. It opens nothing but a sign-in budget of its own. */
export function knownBrowser(settings: Settings, request: Request, member: Member) {
  const cookie = cookieNamed(settings, `browser_${digestOf(member.id).slice(0, 8)}`, 365 * DAY_SECONDS);
  const sign = (secret: string, id: string) => keyedDigest(secret, `browser:${accountOf(member)}:${id}`);

  const [, claimedId = "", signature] =
    /^([0-9a-f]{16})\.([0-9a-f]{32})$/.exec(cookie.read(request) ?? "") ?? [];
  const isKnown = settings.POSTPROOF_SECRET.some(
    (secret) => signature && timingSafeEqual(Buffer.from(signature), Buffer.from(sign(secret, claimedId))),
  );
  const id = isKnown ? claimedId : randomHex(8);
  return { id, isKnown, mark: cookie.write(`${id}.${sign(settings.POSTPROOF_SECRET[0], id)}`) };
}
