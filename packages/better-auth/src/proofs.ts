import type { AuthContext, User } from "better-auth";
import { isAPIError } from "better-auth/api";
import type { Status } from "../../client/src/index.ts";
import { type Call, callsIn } from "./calls.ts";
import type { ErrorCode } from "./error-codes.ts";
import { unlessNotFound } from "./errors.ts";
import type { Postproof } from "./options.ts";

export type Outcome = { userId?: string; error?: ErrorCode };

const has = (user: User | null, email: string) => user?.emailVerified && user.email === email;

/**
 * Brings the account in line with a verification, of which only Postproof's own answer is believed.
 * It can run any number of times, at once or years later.
 */
export async function applyProof(
  postproof: Postproof,
  auth: AuthContext,
  requestId: string,
  request?: Request,
): Promise<Outcome> {
  const proof = await postproof.client.status(requestId).catch(unlessNotFound);
  if (proof?.status !== "verified" || !proof.user_id || !proof.email)
    return { error: "VERIFICATION_OUTDATED" };
  if (proof.purpose === "reverify") return {};

  const [calls, userId] = [callsIn(auth.adapter), proof.user_id];
  // A racing caller updates the user and then deletes the call, so these are read the other way round.
  const own = await calls.newest({ userId, key: String(proof.metadata?.better_auth_call) });
  const user = await auth.internalAdapter.findUserById(userId);
  const call = own?.kind === "cancel" ? undefined : own;
  const email = call?.email ?? proof.email.toLowerCase();
  if (!user) return { error: "VERIFICATION_OUTDATED" };

  const isNews = !has(user, email);
  const mayApply = isNews && proof.current && (user.email === email || user.email === call?.boundTo);
  const verified = mayApply ? await markVerified(auth, user, email, request) : user;
  if (!verified || !has(verified, email)) return refuse(postproof, auth, proof, verified, call);

  // A newer change may have been asked for before this one was heard of.
  if (call?.boundTo)
    await calls.update({ userId, kind: "change", boundTo: call.boundTo }, { boundTo: email });
  const isFirst = call ? await calls.take(call) : isNews;
  for (const kind of ["signup", "change"] as const) {
    if (call && isFirst) await calls.remove({ userId, kind, email });
  }
  if (isFirst) await auth.options.emailVerification?.afterEmailVerification?.(verified, request);
  return { userId };
}

/** Gives the user as they are afterwards, since the app's hooks can refuse and another caller can come first. */
async function markVerified(auth: AuthContext, user: User, email: string, request?: Request) {
  const isTaken = async () =>
    ((await auth.internalAdapter.findUserByEmail(email))?.user.id ?? user.id) !== user.id;
  try {
    await auth.options.emailVerification?.beforeEmailVerification?.({ ...user, email }, request);
    // By address, so that it misses an account that has just been given another.
    await auth.internalAdapter.updateUserByEmail(user.email, { email, emailVerified: true });
  } catch (error) {
    const isRefusal = isAPIError(error) ? error.statusCode < 500 : await isTaken();
    if (!isRefusal) throw error;
  }
  return auth.internalAdapter.findUserById(user.id);
}

async function refuse(
  postproof: Postproof,
  auth: AuthContext,
  proof: Status,
  user: User | null,
  call: Call | undefined,
): Promise<Outcome> {
  if (user?.emailVerified && proof.current) await postproof.client.setUser(user.id, { email: user.email });
  // Each "send again" has a row of its own.
  if (call?.email)
    await callsIn(auth.adapter).remove({ userId: call.userId, kind: call.kind, email: call.email });
  return { error: proof.purpose === "change" ? "EMAIL_CHANGE_REFUSED" : "VERIFICATION_OUTDATED" };
}

/**
 * Applies a proof of which no redirect or webhook has told yet. Gives the address that Postproof had, and whether that
 * may be ahead of the account's: where the answer to a change was lost, only its redirect or webhook can apply the proof.
 */
export async function catchUp(postproof: Postproof, auth: AuthContext, userId: string, request?: Request) {
  const email = (await postproof.client.user(userId).catch(unlessNotFound))?.email?.toLowerCase();
  if (!email) return { email, mayBeAhead: false };
  const calls = callsIn(auth.adapter);
  // In this order, a call that gets its answer meanwhile is not missed by both.
  const mayBeAhead = Boolean(await calls.newest({ userId, email, kind: "change", requestId: null }));
  for (const { kind, requestId } of await calls.find({ userId, email, state: "made" })) {
    if (kind === "reverify" || !requestId) continue;
    if (!(await applyProof(postproof, auth, requestId, request)).error) break;
  }
  return { email, mayBeAhead };
}

/**
 * Gives the user, once Postproof knows their verified address: it may have come from a social sign-in or an
 * administrator. A `reverify` goes to that address, and so does the notice of a `change`.
 */
export async function shareAddress(postproof: Postproof, auth: AuthContext, userId: string) {
  const { email, mayBeAhead } = await catchUp(postproof, auth, userId);
  const user = await auth.internalAdapter.findUserById(userId);
  if (user?.emailVerified && user.email !== email && !mayBeAhead) {
    await postproof.client.setUser(userId, { email: user.email });
  }
  return user;
}
