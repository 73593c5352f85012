import type { AuthContext, GenericEndpointContext as Context, User } from "better-auth";
import { getAuthoritativeSessionFromCtx } from "better-auth/api";
import { expireCookie, setCookieCache, setSessionCookie } from "better-auth/cookies";
import { makeSignature } from "better-auth/crypto";
import { DAY, fromNow } from "./calls.ts";

/**
 * With `requireEmailVerification` a person has no session while they wait, so a signed cookie says what they wait for.
 * It comes from a sign-in with the right password, or from a sign-up. The `userId` of that is made up where the address
 * had an account already.
 */
type Waiting = {
  userId: string;
  email: string;
  signedUp?: boolean;
  knowsPassword?: boolean;
  dontRemember?: boolean;
};

const cookieOf = (ctx: Context) => ctx.context.createAuthCookie("postproof_waiting", { maxAge: DAY / 1000 });
const identifierOf = (userId: string) => `postproof-sign-up:${userId}`;

/** Found by address, since a made-up ID need not fit the database's column. */
export async function accountOf(auth: AuthContext, { userId, email }: Pick<Waiting, "userId" | "email">) {
  const found = await auth.internalAdapter.findUserByEmail(email, { includeAccounts: true });
  return found?.user.id === userId ? found : undefined;
}

/** A ticket dies with its password: the inbox's owner may reset that of a stranger who signed up first. */
async function passwordMark(auth: AuthContext, waiting: Waiting) {
  const account = (await accountOf(auth, waiting))?.accounts.find(
    ({ providerId }) => providerId === "credential",
  );
  return makeSignature(`${waiting.userId} ${account?.password}`, auth.secret);
}

export async function readWaiting(ctx: Context): Promise<Waiting | undefined> {
  const text = await ctx.getSignedCookie(cookieOf(ctx).name, ctx.context.secret);
  return text ? JSON.parse(text) : undefined;
}

export async function startWaiting(ctx: Context, waiting: Waiting) {
  const { name, attributes } = cookieOf(ctx);
  const maxAge = waiting.dontRemember ? undefined : attributes.maxAge;
  await ctx.setSignedCookie(name, JSON.stringify(waiting), ctx.context.secret, { ...attributes, maxAge });
}

/** A ticket lets the browser that signed up enter the account or take it back, once, until anyone signs in. */
export async function issueTicket(auth: AuthContext, waiting: Waiting) {
  await auth.internalAdapter.createVerificationValue({
    identifier: identifierOf(waiting.userId),
    value: await passwordMark(auth, waiting),
    expiresAt: fromNow(DAY),
  });
}

/** Gives the user that this browser has made. */
export async function spendTicket(auth: AuthContext, waiting: Waiting | undefined) {
  if (!waiting?.signedUp) return undefined;
  const ticket = await auth.internalAdapter.consumeVerificationValue(identifierOf(waiting.userId));
  return ticket?.value === (await passwordMark(auth, waiting))
    ? (await accountOf(auth, waiting))?.user
    : undefined;
}

export const endTicket = (auth: AuthContext, userId: string) =>
  auth.internalAdapter.deleteVerificationByIdentifier(identifierOf(userId));

export async function stopWaiting(ctx: Context) {
  if (await readWaiting(ctx)) expireCookie(ctx, cookieOf(ctx));
}

export type Visitor = {
  userId: string;
  email: string;
  /** Whether Better Auth has already shown them that the account exists. */
  knowsAccount: boolean;
};

export async function visitorOf(ctx: Context): Promise<Visitor | undefined> {
  const user = (await getAuthoritativeSessionFromCtx(ctx))?.user;
  if (user) return { userId: user.id, email: user.email, knowsAccount: true };
  const waiting = await readWaiting(ctx);
  return (
    waiting && { userId: waiting.userId, email: waiting.email, knowsAccount: Boolean(waiting.knowsPassword) }
  );
}

/**
 * Lets this browser see that the user is verified, and gives whether it is signed in as them. A link or code signs in
 * only the browser that signed up, since a proof shows nothing of who holds its request ID.
 */
export async function admit(ctx: Context, user: User) {
  const auth = ctx.context;
  const current = await getAuthoritativeSessionFromCtx(ctx);
  if (current) {
    if (current.user.id !== user.id) return false;
    const dontRemember = await ctx.getSignedCookie(auth.authCookies.dontRememberToken.name, auth.secret);
    await setCookieCache(ctx, { session: current.session, user }, Boolean(dontRemember));
    return true;
  }
  const waiting = await readWaiting(ctx);
  const mayEnter = auth.options.emailVerification?.autoSignInAfterVerification && user.emailVerified;
  if (!mayEnter || waiting?.userId !== user.id || !(await spendTicket(auth, waiting))) return false;
  const session = await auth.internalAdapter.createSession(user.id, waiting.dontRemember);
  if (session) await setSessionCookie(ctx, { session, user }, waiting.dontRemember);
  return Boolean(session);
}
