import { z } from "zod";
import { CALLER_HEADER, ipDigestOfCall } from "../../../../../lib/http/call.ts";
import { actedResponse, consoleEndpoint, refuse } from "../../../../../lib/http/console-endpoint.ts";

/** The only calls of Better Auth that can be reached, and the only fields that reach them. */
const CALLS: Record<string, string[]> = {
  "POST sign-in/email": ["email", "password"],
  "POST sign-in/social": ["provider", "callbackURL"],
  "GET callback/oidc": [],
  "POST sign-out": [],
  "POST change-password": ["currentPassword", "newPassword", "revokeOtherSessions"],
  "POST two-factor/enable": ["password"],
  "POST two-factor/disable": ["password"],
  "POST two-factor/generate-backup-codes": ["password"],
  "POST two-factor/verify-totp": ["code"],
  "POST two-factor/verify-backup-code": ["code"],
};

// Better Auth checks the values. This only keeps out nested JSON, which may be too deep to pass on.
const value = z.union([z.string(), z.boolean()], "must be a string, or true or false").nullish();
const authInput = z.object(
  Object.fromEntries(
    Object.values(CALLS)
      .flat()
      .map((field) => [field, value]),
  ),
);

// Its answers also hold the session's token, which is for the cookie alone.
const ANSWERED = ["code", "message", "url", "twoFactorRedirect", "totpURI", "backupCodes"];

const pick = (from: object, names: string[]) =>
  Object.fromEntries(Object.entries(from).filter(([name]) => names.includes(name)));

export const POST = consoleEndpoint("anyone", authInput, async (console, given, call) => {
  const { request } = call;
  const path = new URL(request.url).pathname.replace("/admin/api/auth/", "");
  const fields = CALLS[`${request.method} ${path}`];
  if (!fields) return refuse(404, "not_found", "There is no such call.");

  const body = request.method === "POST" ? pick(given, fields) : undefined;
  const callerAddress = request.headers.get(CALLER_HEADER) ?? "";
  const response = await console.authenticate({
    path,
    request,
    callerAddress,
    ipDigest: ipDigestOfCall(call),
    body,
  });
  if ("outcome" in response) return actedResponse(response);
  const answer = pick((await response.json().catch(() => null)) ?? {}, ANSWERED);
  const headers = new Headers(response.headers);
  headers.set("cache-control", "no-store");
  return Response.json(answer, { status: response.status, headers });
});

export const GET = POST;
