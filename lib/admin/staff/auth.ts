import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { twoFactor } from "better-auth/plugins/two-factor";
import { scrub } from "../../base/redact.ts";
import type { Settings } from "../../config/settings.ts";
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "../../contract/password-lengths.ts";
import {
  staff,
  staffAccounts,
  staffChallenges,
  staffSecondFactors,
  staffSessions,
} from "../../db/schema/staff.ts";
import type { Services } from "../../services.ts";
import { authSecrets } from "./auth-secrets.ts";

export const AUTH_PATH = "/admin/api/auth";
const SESSION_SECONDS = 12 * 3600;

function openIdConnect(settings: Settings) {
  const { POSTPROOF_OIDC_ISSUER: issuer, POSTPROOF_OIDC_CLIENT_ID: clientId = "" } = settings;
  const provider = {
    providerId: "oidc",
    discoveryUrl: `${issuer}/.well-known/openid-configuration`,
    clientId,
    clientSecret: settings.POSTPROOF_OIDC_CLIENT_SECRET,
    scopes: ["openid", "email"],
    requireIdTokenVerification: true,
    disableProviderLogout: true,
    disableSignUp: true,
  };
  return genericOAuth({ config: [provider] });
}

// The console only asks who someone is, so the provider's tokens would be secrets kept for nothing.
const withoutTokens = async () => ({ data: { accessToken: null, refreshToken: null, idToken: null } });

/** With `sso`, it reads the provider's discovery document as it starts. */
export function createAuth({ settings, db, log }: Services, { sso }: { sso: boolean }) {
  return betterAuth({
    appName: `Postproof (${settings.defaultApp.POSTPROOF_APP_NAME})`,
    baseURL: settings.defaultApp.PUBLIC_URL,
    basePath: AUTH_PATH,
    secrets: authSecrets(settings),
    telemetry: { enabled: false },
    // Its other arguments can hold a query's parameters.
    logger: {
      level: "error",
      log: (_level, message) => log.warn({ detail: scrub(String(message)) }, "sign-in"),
    },
    onAPIError: { throw: true, errorURL: "/admin" },
    database: drizzleAdapter(db.orm, {
      provider: "pg",
      schema: {
        user: staff,
        session: staffSessions,
        account: staffAccounts,
        verification: staffChallenges,
        twoFactor: staffSecondFactors,
      },
    }),
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: MIN_PASSWORD_LENGTH,
      maxPasswordLength: MAX_PASSWORD_LENGTH,
    },
    user: { additionalFields: { role: { type: "string", input: false } } },
    session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    // In a cookie, a single sign-on that a stranger starts stores nothing.
    account: { updateAccountOnSignIn: false, storeStateStrategy: "cookie" },
    databaseHooks: { account: { create: { before: withoutTokens } } },
    // Sign-in spends the service's own budgets, which count only failures, and count them by account too.
    rateLimit: { enabled: false },
    advanced: {
      cookiePrefix: "postproof",
      defaultCookieAttributes: { path: "/admin" },
      useSecureCookies: settings.defaultApp.PUBLIC_URL.startsWith("https:"),
      disableOriginCheck: false,
    },
    plugins: [twoFactor(), ...(sso ? [openIdConnect(settings)] : [])],
  });
}
