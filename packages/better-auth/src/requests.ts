import type { GenericEndpointContext, User } from "better-auth";
import { getIP } from "better-auth/api";
import type { VerificationRequest } from "../../client/src/index.ts";
import type { Call } from "./calls.ts";
import type { Postproof } from "./options.ts";

export const CALLBACK_PATH = "/postproof/callback";

const MAX_REDIRECT_URL = 2048;

export type Asking = Pick<GenericEndpointContext, "context" | "path" | "headers" | "request">;
export type MailRequest = { body: VerificationRequest; acceptLanguage?: string };

const headersOf = (ctx: Asking) => ctx.headers ?? ctx.request?.headers;

export function clientIpOf(ctx: Asking) {
  const headers = headersOf(ctx);
  return headers && getIP(headers, ctx.context.options);
}

export function mailRequest(
  { options }: Postproof,
  ctx: Asking,
  user: User,
  { key, kind, action }: Pick<Call, "key"> & { kind: "signup" | "change" | "reverify"; action?: string },
  callbackURL: string | null | undefined,
): MailRequest {
  const callback = ctx.context.baseURL + CALLBACK_PATH;
  const onward = `${callback}?${new URLSearchParams({ callbackURL: callbackURL || "/" })}`;
  return {
    acceptLanguage: headersOf(ctx)?.get("accept-language") ?? undefined,
    body: {
      email: user.email,
      user_id: user.id,
      purpose: kind,
      action,
      client_ip: clientIpOf(ctx),
      locale: options.locale?.(user, headersOf(ctx)),
      redirect_url: onward.length > MAX_REDIRECT_URL ? callback : onward,
      metadata: { better_auth_call: key },
    },
  };
}

export const sendRequest = (postproof: Postproof, { body, acceptLanguage }: MailRequest, key: string) =>
  postproof.speaking(acceptLanguage).request(body, { idempotencyKey: key });
