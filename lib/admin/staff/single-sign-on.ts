import { describeError } from "../../base/redact.ts";
import { within } from "../../base/unavailable.ts";
import { SSO_FAILURES, type SsoFailure } from "../../contract/sso-failures.ts";
import type { Services } from "../../services.ts";
import { type Auth, type AuthCall, createAuth, forward } from "./auth.ts";
import { returnCookie } from "./cookies.ts";
import { PROVIDER_MS, SsoRefused } from "./oidc-provider.ts";
import type { Sessions } from "./sessions.ts";
import { withinSignInBudget } from "./sign-in-budget.ts";

// Shorter than the deadline of a console's call, whose answer is not a page.
const CALLBACK_MS = 20_000;

/** By the `error` of Better Auth's redirect. It also passes the provider's own errors on there. */
const FAILURE_OF_ERROR = new Map<string, SsoFailure>([
  ["access_denied", "denied"],
  ["state_not_found", "expired"],
  ["state_mismatch", "expired"],
  ["state_invalid", "expired"],
  ["invalid_code", "code_refused"],
  ["issuer_mismatch", "bad_answer"],
  ["unable_to_get_user_info", "bad_answer"],
  ["internal_server_error", "unavailable"],
  ["unable_to_link_account", "unavailable"],
  ["unable_to_create_session", "unavailable"],
]);

export function createSingleSignOn(services: Services, sessions: Sessions) {
  const { settings, log } = services;
  const returnTo = returnCookie(settings);
  // An instance of its own, so that a provider that does not answer holds up no other sign-in.
  let auth: Auth | undefined;

  async function ask(call: AuthCall) {
    if (!settings.POSTPROOF_OIDC_ISSUER) return undefined;
    auth ??= createAuth(services, { sso: true });
    await within(PROVIDER_MS, auth.$context).catch(() => {
      auth = undefined;
    });
    return auth && forward(settings, auth, call);
  }

  async function start(call: AuthCall): Promise<Response> {
    const response = await ask(call);
    if (!response || response.status === 404) {
      const refusal = { code: "provider_fault", message: SSO_FAILURES.provider_fault };
      return Response.json(refusal, { status: 404 });
    }
    if (response.ok) response.headers.append("set-cookie", returnTo.write(String(call.body?.callbackURL)));
    return response;
  }

  async function signIn(call: AuthCall) {
    const response = await ask(call);
    if (!response) throw new SsoRefused("provider_fault");
    if (await sessions.welcome(call.request, response, "OpenID Connect")) return { ok: true, response };
    const error = URL.parse(
      response.headers.get("location") ?? "",
      settings.defaultApp.PUBLIC_URL,
    )?.searchParams.get("error");
    throw new SsoRefused(FAILURE_OF_ERROR.get(error ?? "") ?? "provider_fault");
  }

  function backWith({ request }: AuthCall, failure: SsoFailure) {
    const asked = URL.parse(returnTo.read(request) ?? "", settings.defaultApp.PUBLIC_URL);
    const page = asked?.pathname.startsWith("/admin")
      ? asked
      : new URL("/admin", settings.defaultApp.PUBLIC_URL);
    page.searchParams.set("sso_error", failure);
    return new Response(null, { status: 302, headers: { location: page.pathname + page.search } });
  }

  async function signInOrRefuse(call: AuthCall) {
    // There is nothing to guess here. The budget bounds the calls that a stranger can have us make to the provider.
    const charge = { kind: "sign_in_total", subject: `sso:${call.ipDigest}` } as const;
    try {
      const result = await withinSignInBudget(services, [charge], () => signIn(call));
      return "outcome" in result ? backWith(call, result.outcome) : result.response;
    } catch (error) {
      if (!(error instanceof SsoRefused)) throw error;
      await sessions.noteFailure(error.member, `single sign-on: ${error.failure.replaceAll("_", " ")}`);
      return backWith(call, error.failure);
    }
  }

  /** The browser has navigated here, so whatever goes wrong leads back to the page at which it began. */
  const finish = (call: AuthCall) =>
    within(CALLBACK_MS, signInOrRefuse(call)).catch((error) => {
      log.error({ error: describeError(error) }, "a single sign-on failed");
      return backWith(call, "unavailable");
    });

  return { start, finish };
}
