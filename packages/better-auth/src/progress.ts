import type { GenericEndpointContext as Context } from "better-auth";
import type { Proof, Status } from "../../client/src/index.ts";
import { callsIn } from "./calls.ts";
import { pendingChange } from "./changes.ts";
import { isFromPostproof, isProblem, refusal, unlessNotFound } from "./errors.ts";
import type { Postproof } from "./options.ts";
import { applyProof, catchUp } from "./proofs.ts";
import { clientIpOf } from "./requests.ts";
import { findReverification } from "./reverification.ts";
import { accountOf, admit, type Visitor, visitorOf } from "./visitor.ts";

/** What a waiting page shows. */
export type Progress = {
  /** The account's address: during a change, still the former one. */
  email: string;
  /** Whether that address is proven or, with an `action`, whether that may go ahead. */
  verified: boolean;
  signedIn: boolean;
  /** The address of a change that is not proven yet. */
  newEmail?: string;
  /** What became of the mail. It is null where that would tell whether an address has an account. */
  mail: Status["mail"] | null;
};

async function requireVisitor(ctx: Context) {
  const visitor = await visitorOf(ctx);
  if (!visitor) throw refusal("NOTHING_TO_VERIFY");
  return visitor;
}

async function mailOf({ client }: Postproof, ctx: Context, { userId, email, knowsAccount }: Visitor) {
  const call = knowsAccount && (await callsIn(ctx.context.adapter).newest({ userId, email, kind: "signup" }));
  if (!call) return null;
  if (!call.requestId) return call.state === "ended" ? "undeliverable" : "delayed";
  return (await client.status(call.requestId).catch(unlessNotFound))?.mail ?? null;
}

export async function checkProgress(postproof: Postproof, ctx: Context, action?: string): Promise<Progress> {
  if (action) {
    const { user, status, isProven } = await findReverification(postproof, ctx, action);
    return { email: user.email, verified: isProven, signedIn: true, mail: status?.mail ?? null };
  }
  const visitor = await requireVisitor(ctx);
  const signedIn = Boolean(ctx.context.session);
  let mail: Progress["mail"];
  try {
    await catchUp(postproof, ctx.context, visitor.userId, ctx.request);
    mail = await mailOf(postproof, ctx, visitor);
  } catch (error) {
    if (!isFromPostproof(error)) throw error;
    mail = "delayed";
  }
  const user = signedIn
    ? await ctx.context.internalAdapter.findUserById(visitor.userId)
    : (await accountOf(ctx.context, visitor))?.user;
  if (!user) return { email: visitor.email, verified: false, signedIn, mail };
  const newEmail = signedIn ? await pendingChange(ctx.context, user) : undefined;
  return {
    email: user.email,
    verified: user.emailVerified,
    signedIn: await admit(ctx, user),
    newEmail,
    mail,
  };
}

/** A spent budget reads as a wrong code, since only a real account's can be spent. */
async function confirm({ client }: Postproof, ctx: Context, proof: Proof) {
  try {
    return await client.confirm({ ...proof, client_ip: clientIpOf(ctx) });
  } catch (error) {
    throw isProblem(error, "invalid_or_expired", "rate_limited") ? refusal("INVALID_CODE") : error;
  }
}

export async function confirmCode(
  postproof: Postproof,
  ctx: Context,
  code: string,
  action?: string,
): Promise<Progress> {
  if (action) {
    const { status, isProven } = await findReverification(postproof, ctx, action);
    if (!status) throw refusal("INVALID_CODE");
    if (!isProven) await confirm(postproof, ctx, { request_id: status.request_id, code });
    return checkProgress(postproof, ctx, action);
  }
  const visitor = await requireVisitor(ctx);
  const auth = ctx.context;
  // Whoever signs up twice is given a made-up user, but "send again" mails the real one.
  const owner = visitor.knowsAccount ? undefined : await auth.internalAdapter.findUserByEmail(visitor.email);
  const userId = owner?.user.emailVerified === false ? owner.user.id : visitor.userId;
  const { request_id } = await confirm(postproof, ctx, { user_id: userId, code });
  const { error } = await applyProof(postproof, auth, request_id, ctx.request);
  const user = await auth.internalAdapter.findUserById(userId);
  if (error || !user) throw refusal(error ?? "VERIFICATION_OUTDATED");
  return { email: user.email, verified: true, signedIn: await admit(ctx, user), mail: "sent" };
}
