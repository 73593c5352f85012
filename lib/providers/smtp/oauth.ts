import type { SecureContext } from "node:tls";
import type { SMTPConnectionCustomAuthContext } from "nodemailer/lib/smtp-connection";
import { z } from "zod";
import type { Proxies } from "../../config/proxies.ts";
import type { Route } from "../../config/routes.ts";
import { withoutSecrets } from "../hide-secrets.ts";
import { jsonOf, openHttpClient } from "../http/client.ts";

// Microsoft 365 needs a scope where an application signs in as itself. Google has no such grant.
const APPLICATION_SCOPE = "https://outlook.office365.com/.default";
// A token is renewed when this share of its life has passed.
const RENEW_AT = 0.8;

const grant = z.object({
  access_token: z.string().min(1),
  expires_in: z.coerce.number().positive().catch(3600),
  refresh_token: z.string().min(1).optional().catch(undefined),
});
const refusal = z.object({ error: z.string(), error_description: z.string().catch("") });

/** Signs in by XOAUTH2, with access tokens from the route's token endpoint. Undefined where the route has none. */
export function openOAuth(
  route: Route,
  user: string,
  network: { proxies: Proxies; secureContext?: SecureContext },
) {
  const { POSTPROOF_SMTP_OAUTH_TOKEN_URL: url, POSTPROOF_SMTP_OAUTH_CLIENT_SECRET: clientSecret } = route;
  if (!url) return undefined;
  const client = openHttpClient(url, { ...network, timeoutSeconds: route.POSTPROOF_SMTP_TIMEOUT_SECONDS });
  let refreshToken = route.POSTPROOF_SMTP_OAUTH_REFRESH_TOKEN;
  let kept: { accessToken: string; renewAt: number } | undefined;
  let renewing: Promise<string> | undefined;

  async function renew(): Promise<string> {
    const fields = Object.entries({
      grant_type: refreshToken ? "refresh_token" : "client_credentials",
      refresh_token: refreshToken,
      client_id: route.POSTPROOF_SMTP_OAUTH_CLIENT_ID,
      client_secret: clientSecret,
      scope: route.POSTPROOF_SMTP_OAUTH_SCOPE ?? (refreshToken ? undefined : APPLICATION_SCOPE),
    }).filter((field): field is [string, string] => field[1] !== undefined);
    const answer = await client.call({
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded", accept: "application/json" },
      body: new URLSearchParams(fields).toString(),
    });
    if ("failure" in answer) throw new Error(`The OAuth token endpoint does not answer: ${answer.detail}`);
    const granted = grant.safeParse(jsonOf(answer)).data;
    if (!granted) {
      const words = Object.values(refusal.safeParse(jsonOf(answer)).data ?? {}).join(" ");
      throw new Error(
        `The OAuth token endpoint gave no token: HTTP ${answer.status} ${withoutSecrets(words, [clientSecret, refreshToken])}`,
      );
    }
    // Microsoft hands out a new one each time, and the newest lives longest.
    refreshToken &&= granted.refresh_token ?? refreshToken;
    kept = { accessToken: granted.access_token, renewAt: Date.now() + granted.expires_in * 1000 * RENEW_AT };
    return kept.accessToken;
  }

  async function signIn(context: SMTPConnectionCustomAuthContext): Promise<void> {
    const earlier = kept && Date.now() < kept.renewAt ? kept.accessToken : undefined;
    if (!earlier)
      renewing ??= renew().finally(() => {
        renewing = undefined;
      });
    const accessToken = earlier ?? (await renewing);
    const response = Buffer.from(`user=${user}\x01auth=Bearer ${accessToken}\x01\x01`).toString("base64");
    let reply = await context.sendCommand(`AUTH XOAUTH2 ${response}`);
    // Google first explains a refusal in a challenge, which takes an empty answer.
    if (reply.status === 334) reply = await context.sendCommand("");
    if (reply.status === 235) return;
    if (reply.status < 500) throw new Error("The relay took no sign-in");
    if (kept?.accessToken === accessToken) kept = undefined;
    // A token can be revoked before its time, and a new one may still be granted.
    if (earlier) return signIn(context);
    throw new Error("The relay refused the access token");
  }

  return { signIn, close: client.close };
}
