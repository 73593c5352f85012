import type { GenericEndpointContext as Context } from "better-auth";
import { APIError, getAuthoritativeSessionFromCtx } from "better-auth/api";
import { callsIn, DAY, fromNow, MINUTE } from "./calls.ts";
import { isProblem, orUnavailable, refusal, unlessNotFound } from "./errors.ts";
import type { Postproof } from "./options.ts";
import { shareAddress } from "./proofs.ts";
import { mailRequest, sendRequest } from "./requests.ts";

const PROOF_LASTS = 10 * MINUTE;

/** Where this session's re-verification for this action stands. */
export async function findReverification({ client }: Postproof, ctx: Context, action: string) {
  const current = await getAuthoritativeSessionFromCtx(ctx);
  if (!current) throw refusal("NOTHING_TO_VERIFY");
  const { user, session } = current;
  const calls = await callsIn(ctx.context.adapter).find({
    userId: user.id,
    kind: "reverify",
    boundTo: session.id,
  });
  // Compared here, since some databases ignore case.
  const call = calls.find((one) => one.action === action && one.email === user.email);
  const status = call?.requestId ? await client.status(call.requestId).catch(unlessNotFound) : undefined;
  const isProven = status?.status === "verified" && new Date(status.verified_at ?? 0) > fromNow(-PROOF_LASTS);
  return { user, session, call, status, isProven };
}

/** The person is waiting at the action, so a failure is told to them and not kept for later. */
export async function startReverification(
  postproof: Postproof,
  ctx: Context,
  action: string,
  callbackURL: string | undefined,
) {
  const { user: asker, session, status } = await findReverification(postproof, ctx, action);
  try {
    // A resend keeps the earlier mail good.
    if (status?.status === "pending") {
      await postproof.client.resend(status.request_id);
      return;
    }
    const user = await shareAddress(postproof, ctx.context, asker.id);
    if (!user?.emailVerified) throw refusal("VERIFIED_EMAIL_REQUIRED");
    const call = { key: crypto.randomUUID(), kind: "reverify", action } as const;
    const { request_id } = await sendRequest(
      postproof,
      mailRequest(postproof, ctx, user, call, callbackURL),
      call.key,
    );
    const calls = callsIn(ctx.context.adapter);
    const owner = { userId: user.id, boundTo: session.id };
    await calls.remove({ ...owner, kind: "reverify", action });
    await calls.add({
      ...call,
      ...owner,
      state: "made",
      email: user.email,
      requestId: request_id,
      dueAt: fromNow(DAY),
    });
  } catch (error) {
    if (isProblem(error, "rate_limited"))
      throw refusal("TOO_MANY_EMAILS", { retryAfter: error.retryAfterSeconds });
    const fault =
      isProblem(error, "invalid_input") && error.problem.errors?.some(({ field }) => field === "action");
    throw fault
      ? new APIError("BAD_REQUEST", { code: "VALIDATION_ERROR", message: error.problem.detail })
      : error;
  }
}

/** Throws unless this session has a fresh proof for this action, which is then gone. */
export const spendReverification = (postproof: Postproof, ctx: Context, action: string) =>
  orUnavailable(ctx.context, async () => {
    const { call, isProven } = await findReverification(postproof, ctx, action);
    if (!call || !isProven || !(await callsIn(ctx.context.adapter).take(call))) {
      throw refusal("REVERIFICATION_REQUIRED", { action });
    }
  });
