import { parseAddress } from "../../base/address.ts";
import { Unavailable, within } from "../../base/unavailable.ts";
import type { AuditAction } from "../../contract/audit-actions.ts";
import type { Role } from "../../contract/roles.ts";
import type { Services } from "../../services.ts";
import { audit } from "../audit.ts";
import { AUTH_PATH, createAuth } from "./auth.ts";

export type Staff = { email: string; name: string; role: Role; totp: boolean };

/** `callerAddress` is the one that the server in front has established. */
export type AuthCall = {
  path: string;
  request: Request;
  callerAddress: string;
  body?: Record<string, unknown>;
};

const DISCOVERY_MS = 4000;

/** What a success on each path means, for one who is signed in already. */
const CHANGES: Record<string, AuditAction> = {
  "change-password": "staff.set_password",
  "two-factor/verify-totp": "staff.enable_totp",
  "two-factor/disable": "staff.disable_totp",
};
const SIGN_INS: Record<string, string> = {
  "sign-in/email": "password",
  "two-factor/verify-totp": "password and TOTP",
  "two-factor/verify-backup-code": "password and backup code",
  "callback/oidc": "OpenID Connect",
};

/** Better Auth neither trims an address nor knows a domain's two spellings. */
export function asStored(email: unknown): string {
  const address = parseAddress(String(email));
  return "fault" in address ? "" : address.email.toLowerCase();
}

export function createSignIn(services: Services) {
  const { settings, db } = services;
  const auth = createAuth(services, { sso: false });
  // An instance of its own, so that a provider that does not answer holds up no other sign-in.
  let ssoAuth: typeof auth | undefined;

  async function authFor(path: string) {
    if (!settings.POSTPROOF_OIDC_ISSUER || !["sign-in/social", "callback/oidc"].includes(path)) return auth;
    ssoAuth ??= createAuth(services, { sso: true });
    const ready = ssoAuth;
    await within(DISCOVERY_MS, ready.$context).catch(() => {
      ssoAuth = undefined;
    });
    return ssoAuth ?? auth;
  }

  async function staffOf(cookie: string | null): Promise<Staff | undefined> {
    if (!cookie) return undefined;
    const session = await auth.api.getSession({ headers: { cookie } }).catch(() => {
      // Better Auth hides the cause, and the look-up is all that can fail.
      throw new Unavailable("database: reading a session failed");
    });
    if (!session) return undefined;
    const { email, name, role, twoFactorEnabled } = session.user;
    return { email, name, role: role as Role, totp: Boolean(twoFactorEnabled) };
  }

  /** The caller has checked that the request is the console's own, under whichever host name. */
  async function forward({ path, request, callerAddress, body }: AuthCall): Promise<Response> {
    const cookie = request.headers.get("cookie") ?? "";
    const before = await staffOf(cookie);
    const url = `${settings.defaultApp.PUBLIC_URL}${AUTH_PATH}/${path}${new URL(request.url).search}`;
    const headers = {
      cookie,
      origin: settings.defaultApp.PUBLIC_URL,
      "content-type": "application/json",
      "x-forwarded-for": callerAddress,
    };
    const response = await (await authFor(path)).handler(
      new Request(url, { method: request.method, headers, body: body && JSON.stringify(body) }),
    );

    const change = before && response.ok && CHANGES[path];
    if (change) await audit(db, { actor: before.email, action: change });
    else if (SIGN_INS[path]) {
      const granted = response.headers.getSetCookie().map((line) => line.split(";")[0]);
      const person = await staffOf(granted.join("; "));
      if (person) await audit(db, { actor: person.email, action: "staff.sign_in", detail: SIGN_INS[path] });
    }
    return response;
  }

  return { staffOf, forward };
}
