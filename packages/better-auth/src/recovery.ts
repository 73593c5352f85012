import type { User } from "better-auth";
import { createAuthMiddleware, isAPIError } from "better-auth/api";
import { cancelChanges } from "./changes.ts";
import type { Postproof } from "./options.ts";

const BY_OWNER = ["/change-password", "/revoke-sessions", "/revoke-other-sessions"];
const BY_ADMINISTRATOR = ["/admin/set-user-password", "/admin/revoke-user-sessions"];

/** Hooks for whatever shuts a thief out. The link of a change needs no session, so it would give the account back to them. */
export const endChangesOnRecovery = (postproof: Postproof) => ({
  // Each way to reset a password runs this callback. The app's own would replace a default, so it is set for each call.
  before: {
    matcher: () => true,
    handler: createAuthMiddleware(async ({ context }) => {
      async function onPasswordReset(reset: { user: User }, request?: Request) {
        await cancelChanges(postproof, context, reset.user.id);
        await context.options.emailAndPassword?.onPasswordReset?.(reset, request);
      }
      return { context: { context: { options: { emailAndPassword: { onPasswordReset } } } } };
    }),
  },
  after: {
    matcher: ({ path = "" }: { path?: string }) => BY_OWNER.includes(path) || BY_ADMINISTRATOR.includes(path),
    handler: createAuthMiddleware(async ({ context, path, body }) => {
      if (isAPIError(context.returned)) return;
      const userId = BY_OWNER.includes(path) ? context.session?.user.id : String(body.userId);
      if (userId) await cancelChanges(postproof, context, userId);
    }),
  },
});
