import type { AuthContext } from "better-auth";
import { createAuthMiddleware, isAPIError } from "better-auth/api";

// Mail goes only to some addresses, so an answer that waited for Postproof would tell a stranger which have accounts.
// These answers take a fixed time instead, as Better Auth's own "send again" does. The call is made meanwhile, which
// matters where a process sleeps once it has answered.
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
