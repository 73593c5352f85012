import type { AuthContext } from "better-auth";
import { createAuthMiddleware, isAPIError } from "better-auth/api";
import { CHANGE_PATH } from "./changes.ts";
import { hidesAccounts } from "./options.ts";

// Mail goes only to some addresses, so the time that Postproof takes would tell a stranger which have accounts.
// These answers never wait for that call. They are held to a fixed time, which hides the app's own work too.
const FIXED_MS = 500;
// Without the app's `backgroundTasks` handler, the process may sleep once it has answered. So the call gets this much
// more, however long the app's own work took. It need only reach Postproof: a lost answer is made up for by a repeat.
const CALL_MS = 500;

type Timed = AuthContext & { postproofAnswerAt?: number };

/** Whether this answer must not show if a mail was sent. */
export function hidesMail(path: string | undefined, auth: AuthContext) {
  if (path === "/sign-up/email" || path === CHANGE_PATH) return hidesAccounts(auth);
  return path === "/send-verification-email";
}

/** Only a change to a free address has a request to cancel. Whoever asked for it can end it, by a reset too. */
export const hidesCancel = (path: string | undefined, auth: AuthContext) =>
  hidesAccounts(auth) && !path?.startsWith("/admin/");

export const fixedAnswerTime = () => Date.now() + FIXED_MS;

/** Holds an answer until `answerAt`, and then for a call in the background. */
export function leaveTimeForCall({ options }: AuthContext, answerAt = 0) {
  const rest = Math.max(0, answerAt - Date.now());
  const forCall = options.advanced?.backgroundTasks?.handler ? 0 : CALL_MS;
  return new Promise((resolve) => setTimeout(resolve, rest + forCall));
}

const matcher = ({ path, context }: { path?: string; context: AuthContext }) => hidesMail(path, context);

export const noteStart = {
  matcher,
  handler: createAuthMiddleware(async () => ({
    context: { context: { postproofAnswerAt: fixedAnswerTime() } },
  })),
};

export const holdAnswer = {
  matcher,
  handler: createAuthMiddleware(async ({ context }) => {
    if (isAPIError(context.returned)) return;
    await leaveTimeForCall(context, (context as Timed).postproofAnswerAt);
  }),
};
