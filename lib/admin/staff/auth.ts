import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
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
import { openIdConnect } from "./oidc-provider.ts";
import { pendingSignIn } from "./second-factor.ts";

const AUTH_PATH = "/admin/api/auth";
const SESSION_SECONDS = 12 * 3600;

// The console only asks who someone is, so the provider's tokens would be secrets kept for nothing.
const withoutTokens = async () => ({ data: { accessToken: null, refreshToken: null, idToken: null } });

/** With `sso`, it reads the provider's discovery document as it starts. */
export function createAuth(services: Services, { sso }: { sso: boolean }) {
  const { settings, db, log } = services;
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
    user: {
      additionalFields: {
        role: { type: "string", input: false },
        apps: { type: "string[]", input: false, required: false },
        resets: { type: "number", input: false },
      },
    },
    session: {
      expiresIn: SESSION_SECONDS,
      disableSessionRefresh: true,
      additionalFields: { singleSignOn: { type: "boolean", input: false, defaultValue: sso } },
    },
    // In a cookie, a single sign-on that a stranger starts stores nothing.
    account: { updateAccountOnSignIn: false, storeStateStrategy: "cookie" },
    databaseHooks: { account: { create: { before: withoutTokens } } },
    // Sign-in spends the service's own budgets, which count only failures, and spare a person's own browser.
    rateLimit: { enabled: false },
    advanced: {
      cookiePrefix: "postproof",
      defaultCookieAttributes: { path: "/admin" },
      useSecureCookies: settings.defaultApp.PUBLIC_URL.startsWith("https:"),
      disableOriginCheck: false,
    },
    plugins: [
      twoFactor({ accountLockout: { enabled: false } }),
      pendingSignIn,
      ...(sso ? [openIdConnect(services)] : []),
    ],
  });
}

export type Auth = ReturnType<typeof createAuth>;

/** `callerAddress` is the one that the server in front has established. */
export type AuthCall = {
  path: string;
  request: Request;
  callerAddress: string;
  ipDigest: string;
  body?: Record<string, unknown>;
};

export function forward(
  { defaultApp: { PUBLIC_URL } }: Settings,
  auth: Auth,
  { path, request, callerAddress, body }: AuthCall,
) {
  const url = `${PUBLIC_URL}${AUTH_PATH}/${path}${new URL(request.url).search}`;
  const headers = {
    cookie: request.headers.get("cookie") ?? "",
    origin: PUBLIC_URL,
    "content-type": "application/json",
    "x-forwarded-for": callerAddress,
  };
  return auth.handler(
    new Request(url, { method: request.method, headers, body: body && JSON.stringify(body) }),
  );
}
