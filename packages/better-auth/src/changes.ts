import type { AuthContext, User } from "better-auth";
import { callsIn, ended } from "./calls.ts";

export const CHANGE_PATH = "/change-email";

/** Where Better Auth mails an address that the account is to have. The second follows `sendChangeEmailConfirmation`. */
export const asksForChange = (path: string | undefined) => path === CHANGE_PATH || path === "/verify-email";

/** The address that the user has asked to change to. */
export async function pendingChange(auth: AuthContext, user: User) {
  const call = await callsIn(auth.adapter).newest({ userId: user.id, kind: "change", boundTo: user.email });
  return call?.email ?? undefined;
}

/** Whether a change of this user waits for a proof. If not, Better Auth has made it at once or not at all. */
export const changeNeedsProof = ({ options }: AuthContext, user: User) =>
  user.emailVerified || !options.user?.changeEmail?.updateEmailWithoutVerification;

/**
 * Better Auth answers a change to another account's address like any other, so it is pending like any other.
 * It gets a row for each repeat, as a free address does for each mail, so that no query takes longer for one of them.
 */
export async function noteChange(auth: AuthContext, user: User, email: string) {
  const isTaken = Boolean(await auth.internalAdapter.findUserByEmail(email));
  if ((await pendingChange(auth, user)) === email && !isTaken) return;
  await callsIn(auth.adapter).add({
    userId: user.id,
    kind: "change",
    email,
    boundTo: user.email,
    ...ended(),
  });
}
