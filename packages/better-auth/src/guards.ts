import type { BetterAuthOptions, GenericEndpointContext } from "better-auth";
import {
  createAuthEndpoint,
  createAuthMiddleware,
  dispatchAuthEndpoint,
  getAuthoritativeSessionFromCtx,
} from "better-auth/api";
import { CHANGE_PATH, pendingChange } from "./changes.ts";
import type { Postproof } from "./options.ts";
import { spendReverification } from "./reverification.ts";

/** A change is guarded unasked, or a thief with a session could have the mail for every other action sent to themselves. */
export function actionOf({ options }: Postproof, { user }: BetterAuthOptions, path: string) {
  const isOpenChange =
    path === CHANGE_PATH && user?.changeEmail?.enabled && !user.changeEmail.sendChangeEmailConfirmation;
  return options.reverify?.[path] ?? (isOpenChange && "Change your email address");
}

/** An unproven address has no inbox to ask, and a pending change that is asked for again was allowed before. */
async function isNoNewChange(ctx: GenericEndpointContext, newEmail: unknown) {
  const user = (await getAuthoritativeSessionFromCtx(ctx))?.user;
  if (!user) return false;
  return !user.emailVerified || (await pendingChange(ctx.context, user)) === String(newEmail).toLowerCase();
}

/**
 * A hook does not see the headers that other hooks set, as the `bearer` plug-in's does, and so could judge another
 * session than the one that acts. The check is therefore dispatched as an endpoint, which sees them.
 */
export function createGuard(postproof: Postproof) {
  const handler = createAuthMiddleware(async ({ context, path, request, headers, body }) => {
    const action = actionOf(postproof, context.options, path);
    if (!action) return;
    const check = createAuthEndpoint.serverOnly({ method: "POST" }, async (ctx) => {
      if (path === CHANGE_PATH && (await isNoNewChange(ctx, ctx.body?.newEmail))) return;
      await spendReverification(postproof, ctx, action);
    });
    // The guarded endpoint refreshes the session, since its cookies reach the browser.
    const query = { disableRefresh: true };
    await dispatchAuthEndpoint(check, { context, request, headers, body, query, asResponse: false });
  });
  return { matcher: ({ path }: { path?: string }) => path !== undefined, handler };
}
