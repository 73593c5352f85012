import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { and, eq, ne } from "drizzle-orm";
import { z } from "zod";
import { describeError } from "../../base/redact.ts";
import type { SsoFailure } from "../../contract/sso-failures.ts";
import type { Sql } from "../../db/database.ts";
import { staff, staffAccounts } from "../../db/schema/staff.ts";
import type { Services } from "../../services.ts";
import { findMember, type Member } from "./members.ts";

export const PROVIDER_MS = 4000;

export class SsoRefused extends Error {
  readonly failure: SsoFailure;
  readonly member: Member | undefined;

  constructor(failure: SsoFailure, member?: Member) {
    super(failure);
    this.failure = failure;
    this.member = member;
  }
}

// Some providers send a boolean as text or as a number.
const verdict = z
  .unknown()
  .transform((value) => ["true", "1"].includes(String(value)))
  .nullish();
const claimsSchema = z.object({
  sub: z.string(),
  email: z.string().toLowerCase().nullish(),
  email_verified: verdict,
  /** Microsoft Entra ID's counterpart: the owner of the address's domain is verified. */
  xms_edov: verdict,
});
type Claims = z.infer<typeof claimsSchema>;
type Tokens = { idToken?: string; accessToken?: string };

const verdictOf = (claims: Claims) => claims.email_verified ?? claims.xms_edov;

async function fetchJson(url: string, headers = {}): Promise<unknown> {
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(PROVIDER_MS) });
  if (!response.ok) throw new Error(`the provider answered ${response.status}`);
  return response.json();
}

/** Better Auth has verified the ID token. Okta leaves the verdict on the address out of it, and gives it at /userinfo. */
async function readClaims(discoveryUrl: string, { idToken = "", accessToken }: Tokens): Promise<Claims> {
  const claims = claimsSchema.parse(
    JSON.parse(Buffer.from(idToken.split(".")[1] ?? "", "base64url").toString()),
  );
  if (claims.email && verdictOf(claims) != null) return claims;
  const { userinfo_endpoint: url } = z
    .object({ userinfo_endpoint: z.url().optional() })
    .parse(await fetchJson(discoveryUrl));
  if (!url) return claims;
  const fuller = claimsSchema.parse(await fetchJson(url, { authorization: `Bearer ${accessToken}` }));
  if (fuller.sub !== claims.sub) throw new Error("/userinfo is about another subject");
  // An address and the verdict on it always come from one source.
  return fuller.email ? fuller : claims;
}

/** On every sign-in: Better Auth looks at the address only the first time, and goes by the subject from then on. */
async function admit(db: Sql, claims: Claims) {
  const { sub, email } = claims;
  if (!email) throw new SsoRefused("no_address");
  const member = await findMember(db, eq(staff.email, email));
  if (!verdictOf(claims)) throw new SsoRefused("address_unverified", member);
  if (!member) throw new SsoRefused("not_on_staff");
  const { providerId, accountId, userId } = staffAccounts;
  const linkedToAnother = and(eq(providerId, "oidc"), eq(accountId, sub), ne(userId, member.id));
  if (await db.orm.$count(staffAccounts, linkedToAnother)) throw new SsoRefused("linked_to_another", member);
  return { id: sub, sub, email, emailVerified: true };
}

export function openIdConnect({ settings, db, log }: Services) {
  const { POSTPROOF_OIDC_ISSUER: issuer, POSTPROOF_OIDC_CLIENT_ID: clientId = "" } = settings;
  const discoveryUrl = `${issuer}/.well-known/openid-configuration`;
  const provider = {
    providerId: "oidc",
    discoveryUrl,
    clientId,
    clientSecret: settings.POSTPROOF_OIDC_CLIENT_SECRET,
    scopes: ["openid", "email"],
    requireIdTokenVerification: true,
    disableProviderLogout: true,
    disableSignUp: true,
    async getUserInfo(tokens: Tokens) {
      const claims = await readClaims(discoveryUrl, tokens).catch((error) => {
        log.warn({ error: describeError(error) }, "sign-in");
        throw new SsoRefused("bad_answer");
      });
      return admit(db, claims);
    },
  };
  return genericOAuth({ config: [provider] });
}
