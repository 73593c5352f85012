import type { AuthContext, User } from "better-auth";
import { callsIn, ended } from "./calls.ts";
import { logFailure } from "./errors.ts";
import { hidesAccounts, type Postproof } from "./options.ts";

export const CHANGE_PATH = "/change-email";

/** Where Better Auth mails an address that the account is to have. The second follows `sendChangeEmailConfirmation`. */
export const asksForChange = (path: string | undefined) => path === CHANGE_PATH || path === "/verify-email";

/** The address that the user has asked to change to. */
export async function pendingChange(auth: AuthContext, user: User) {
  const [call] = await callsIn(auth.adapter).find({ userId: user.id, kind: "change", boundTo: user.email });
  return call?.email ?? undefined;
}

/** Ends the user's changes, but those to `kept`. Without its row a proof is refused, so Postproof may be away. */
export async function cancelChanges({ client }: Postproof, auth: AuthContext, userId: string, kept?: string) {
  const calls = callsIn(auth.adapter);
  const others = (await calls.find({ userId, kind: "change" })).filter(({ email }) => email !== kept);
  for (const call of others) await calls.take(call);
  const cancelling = Promise.all(others.map(({ requestId }) => requestId && client.cancel(requestId))).catch(
    (error) => logFailure(auth, "a cancelled change will be refused only once it is proven", error),
  );
  // Only a change to a free address has a request to cancel, so the wait would show which addresses are taken.
  if (hidesAccounts(auth)) auth.runInBackground(cancelling);
  else await cancelling;
}

/** Better Auth answers a change to another account's address like any other, so it is pending like any other. */
export async function noteChange(postproof: Postproof, auth: AuthContext, userId: string, email: string) {
  await cancelChanges(postproof, auth, userId, email);
  const user = await auth.internalAdapter.findUserById(userId);
  if (!user?.emailVerified || (await pendingChange(auth, user)) === email) return;
  await callsIn(auth.adapter).add({ userId, kind: "change", email, boundTo: user.email, ...ended() });
}
