import type { AuthContext } from "better-auth";
import { createAuthMiddleware, isAPIError } from "better-auth/api";

// Mail goes only to some addresses, so the time that Postproof takes would tell a stranger which have accounts.
// These answers are held to a fixed time, as Better Auth's own "send again" is, so only a call that outlasts it can show.
const FIXED_MS = 500;

type Timed = AuthContext & { postproofAnswerAt?: number };

/** Whether this answer must not show if a mail was sent. A sign-up that gives a session shows it anyway. */
export function hidesMail(path: string | undefined, { options: { emailAndPassword } }: AuthContext) {
  const givesNoSession = emailAndPassword?.requireEmailVerification || emailAndPassword?.autoSignIn === false;
  return path === "/send-verification-email" || (path === "/sign-up/email" && Boolean(givesNoSession));
}

const matcher = ({ path, context }: { path?: string; context: AuthContext }) => hidesMail(path, context);

export const noteStart = {
  matcher,
  handler: createAuthMiddleware(async () => ({
    context: { context: { postproofAnswerAt: Date.now() + FIXED_MS } },
  })),
};

export const holdAnswer = {
  matcher,
  handler: createAuthMiddleware(async ({ context }) => {
    if (isAPIError(context.returned)) return;
    const { postproofAnswerAt = 0 } = context as Timed;
    await new Promise((resolve) => setTimeout(resolve, Math.max(0, postproofAnswerAt - Date.now())));
  }),
};
