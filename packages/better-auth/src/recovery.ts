import type { AuthContext, User } from "better-auth";
import { createAuthMiddleware, isAPIError } from "better-auth/api";
import type { createOutbox } from "./outbox.ts";

const BY_OWNER = ["/change-password", "/revoke-session", "/revoke-sessions", "/revoke-other-sessions"];
const BY_ADMINISTRATOR = ["/admin/set-user-password", "/admin/revoke-user-sessions", "/admin/ban-user"];
const BY_TOKEN = "/admin/revoke-user-session";

type Noted = AuthContext & { postproofSessionOwner?: string };

/** Hooks for whatever shuts a thief out. The link of a change needs no session, so it would give the account back to them. */
export const endChangesOnRecovery = (outbox: ReturnType<typeof createOutbox>) => ({
  // Each way to reset a password runs this callback. The app's own would replace a default, so it is set for each call.
  before: {
    matcher: () => true,
    handler: createAuthMiddleware(async ({ context, path }) => {
      async function onPasswordReset(reset: { user: User }, request?: Request) {
        await outbox.cancelMail({ context, path }, reset.user.id, "change");
        await context.options.emailAndPassword?.onPasswordReset?.(reset, request);
      }
      return { context: { context: { options: { emailAndPassword: { onPasswordReset } } } } };
    }),
  },
  // Afterwards the session is gone, and its token names nobody.
  noteSessionOwner: {
    matcher: ({ path }: { path?: string }) => path === BY_TOKEN,
    handler: createAuthMiddleware(async ({ context, body }) => {
      if (typeof body?.sessionToken !== "string") return;
      const found = await context.internalAdapter.findSession(body.sessionToken);
      return { context: { context: { postproofSessionOwner: found?.user.id } } };
    }),
  },
  after: {
    matcher: () => true,
    handler: createAuthMiddleware(async ({ context, path, body }) => {
      if (isAPIError(context.returned)) return;
      const bans = path === "/admin/update-user" && body.data.banned === true;
      let userId = (context as Noted).postproofSessionOwner;
      if (BY_OWNER.includes(path)) userId = context.session?.user.id;
      if (BY_ADMINISTRATOR.includes(path) || bans) userId = String(body.userId);
      if (userId) await outbox.cancelMail({ context, path }, userId, "change");
    }),
  },
});
