import type { AuthContext, User } from "better-auth";
import { type Call, callsIn, ended, fromNow, LEASE } from "./calls.ts";

export const CHANGE_PATH = "/change-email";

/** Where Better Auth mails an address that the account is to have. The second follows `sendChangeEmailConfirmation`. */
export const asksForChange = (path: string | undefined) => path === CHANGE_PATH || path === "/verify-email";

/** The address that the user has asked to change to. */
export async function pendingChange(auth: AuthContext, user: User) {
  const [call] = await callsIn(auth.adapter).find({ userId: user.id, kind: "change", boundTo: user.email });
  return call?.email ?? undefined;
}

/**
 * Ends the user's changes, but those to `kept`, and gives the calls that cancel them at Postproof. Without its row a
 * proof is refused, so Postproof may be away. A change without a request gets a call too, so that it takes as long.
 */
export async function endChanges(auth: AuthContext, userId: string, kept?: string) {
  const calls = callsIn(auth.adapter);
  const cancels: Call[] = [];
  for (const change of await calls.find({ userId, kind: "change" })) {
    if (change.email === kept) continue;
    cancels.push(
      await calls.add({ userId, kind: "cancel", requestId: change.requestId, dueAt: fromNow(LEASE) }),
    );
    await calls.take(change);
  }
  return cancels;
}

/** Better Auth answers a change to another account's address like any other, so it is pending like any other. */
export async function noteChange(auth: AuthContext, userId: string, email: string) {
  const user = await auth.internalAdapter.findUserById(userId);
  if (!user?.emailVerified || (await pendingChange(auth, user)) === email) return;
  await callsIn(auth.adapter).add({ userId, kind: "change", email, boundTo: user.email, ...ended() });
}
