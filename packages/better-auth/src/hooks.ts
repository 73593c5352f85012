import type { BetterAuthPlugin, User } from "better-auth";
import { createAuthMiddleware, isAPIError } from "better-auth/api";
import { CHANGE_PATH, changeNeedsProof, noteChange } from "./changes.ts";
import { createGuard } from "./guards.ts";
import type { Postproof } from "./options.ts";
import type { createOutbox } from "./outbox.ts";
import { endChangesOnRecovery } from "./recovery.ts";
import { holdAnswer, noteStart } from "./timing.ts";
import { issueTicket, readWaiting, startWaiting, stopWaiting } from "./visitor.ts";

export function createHooks(
  postproof: Postproof,
  outbox: ReturnType<typeof createOutbox>,
): NonNullable<BetterAuthPlugin["hooks"]> {
  // The callback is set for each call, since Better Auth gives it no headers when the app's own server calls.
  const takeOverMail = createAuthMiddleware(async (ctx) => {
    outbox.sweepNowAndThen(ctx.context);
    const sendVerificationEmail = ({ user, url }: { user: User; url: string }) =>
      outbox.sendMail(ctx, user, new URLSearchParams(url.split("?")[1]).get("callbackURL"));
    return { context: { context: { options: { emailVerification: { sendVerificationEmail } } } } };
  });

  const afterSignUp = createAuthMiddleware(async (ctx) => {
    const { user, token } = ctx.context.returned as { user?: User; token?: string | null };
    if (!user || token) return;
    const dontRemember = ctx.body.rememberMe === false;
    const waiting = { userId: user.id, email: user.email, signedUp: true, dontRemember };
    await issueTicket(ctx.context, waiting);
    await startWaiting(ctx, waiting);
  });

  const afterSignIn = createAuthMiddleware(async (ctx) => {
    const { returned, internalAdapter } = ctx.context;
    if (!isAPIError(returned) || returned.body?.code !== "EMAIL_NOT_VERIFIED") return;
    const user = (await internalAdapter.findUserByEmail(ctx.body.email))?.user;
    if (!user) return;
    const before = await readWaiting(ctx);
    await startWaiting(ctx, {
      ...(before?.userId === user.id && before),
      userId: user.id,
      email: user.email,
      knowsPassword: true,
    });
  });

  const afterChange = createAuthMiddleware(async (ctx) => {
    const { returned, session } = ctx.context;
    if (isAPIError(returned) || !session) return;
    const newEmail = ctx.body.newEmail.toLowerCase();
    await outbox.cancelMail(ctx, session.user.id, "change", newEmail);
    const user = await ctx.context.internalAdapter.findUserById(session.user.id);
    if (!user || user.email === newEmail || !changeNeedsProof(ctx.context, user)) return;
    // Postproof ends the sign-up's link when it mails a free address, so a taken one must end it too.
    await outbox.cancelMail(ctx, user.id, "signup");
    await noteChange(ctx.context, user, newEmail);
  });

  const recovery = endChangesOnRecovery(outbox);

  return {
    before: [
      noteStart,
      { matcher: () => true, handler: takeOverMail },
      recovery.before,
      recovery.noteSessionOwner,
      createGuard(postproof),
    ],
    after: [
      { matcher: (ctx) => ctx.path === "/sign-up/email", handler: afterSignUp },
      { matcher: (ctx) => ctx.path === "/sign-in/email", handler: afterSignIn },
      { matcher: (ctx) => ctx.path === CHANGE_PATH, handler: afterChange },
      { matcher: (ctx) => Boolean(ctx.context.newSession), handler: createAuthMiddleware(stopWaiting) },
      recovery.after,
      holdAnswer,
    ],
  };
}
