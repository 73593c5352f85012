import { HIDE_METADATA } from "better-auth";
import { APIError, createAuthEndpoint, originCheck, sessionMiddleware } from "better-auth/api";
import { z } from "zod";
import { verifyWebhook, WebhookError, type WebhookEvent } from "../../client/src/index.ts";
import { isFromPostproof, logFailure, orUnavailable } from "./errors.ts";
import type { Postproof } from "./options.ts";
import type { createOutbox } from "./outbox.ts";
import { checkProgress, confirmCode } from "./progress.ts";
import { applyProof, type Outcome } from "./proofs.ts";
import { CALLBACK_PATH } from "./requests.ts";
import { spendReverification, startReverification } from "./reverification.ts";
import { admit, readWaiting, spendTicket, stopWaiting } from "./visitor.ts";

export const WEBHOOK_PATH = "/postproof/webhook";

const action = z.string().min(1).max(120);
const forPages = { method: "POST", requireHeaders: true } as const;

/** `url` may be relative, and may have a query and a fragment. */
const withError = (url: string, code: string) =>
  url.replace(/^[^#]*/, (start) => `${start}${start.includes("?") ? "&" : "?"}error=${code}`);

export const createEndpoints = (postproof: Postproof, outbox: ReturnType<typeof createOutbox>) => ({
  checkVerification: createAuthEndpoint(
    "/postproof/check",
    { ...forPages, body: z.object({ action: action.optional() }).optional() },
    (ctx) => orUnavailable(ctx.context, () => checkProgress(postproof, ctx, ctx.body?.action)),
  ),

  confirmCode: createAuthEndpoint(
    "/postproof/confirm-code",
    { ...forPages, body: z.object({ code: z.string().max(1000), action: action.optional() }) },
    (ctx) => orUnavailable(ctx.context, () => confirmCode(postproof, ctx, ctx.body.code, ctx.body.action)),
  ),

  // Signing up afresh, unlike editing the account, passes the app's own checks and works alike for a made-up user.
  withdrawSignUp: createAuthEndpoint("/postproof/withdraw-sign-up", forPages, async (ctx) => {
    const user = await spendTicket(ctx.context, await readWaiting(ctx));
    // Verified or not, since a stranger may have confirmed the mistyped address. Any sign-in has ended the ticket.
    if (user) await ctx.context.internalAdapter.deleteUser(user.id);
    await stopWaiting(ctx);
    return { status: true };
  }),

  cancelChange: createAuthEndpoint(
    "/postproof/cancel-change",
    { ...forPages, use: [sessionMiddleware] },
    async (ctx) => {
      await outbox.cancelMail(ctx, ctx.context.session.user.id, "change");
      return { status: true };
    },
  ),

  reverify: createAuthEndpoint(
    "/postproof/reverify",
    { ...forPages, body: z.object({ action, callbackURL: z.string().optional() }) },
    async (ctx) => {
      const { action, callbackURL } = ctx.body;
      await orUnavailable(ctx.context, () => startReverification(postproof, ctx, action, callbackURL));
      return { status: true };
    },
  ),

  spendReverification: createAuthEndpoint.serverOnly(
    { ...forPages, body: z.object({ action }) },
    async (ctx) => {
      await spendReverification(postproof, ctx, ctx.body.action);
      return { status: true };
    },
  ),

  retryPostproofCalls: createAuthEndpoint.serverOnly({ method: "POST" }, async (ctx) => {
    await outbox.sweep(ctx.context);
    return { status: true };
  }),

  postproofCallback: createAuthEndpoint(
    CALLBACK_PATH,
    {
      method: "GET",
      query: z.object({ request_id: z.string().regex(/^\w+$/), callbackURL: z.string().optional() }),
      use: [originCheck((ctx) => ctx.query.callbackURL)],
      metadata: HIDE_METADATA,
    },
    async (ctx) => {
      const { userId, error } = await applyProof(
        postproof,
        ctx.context,
        ctx.query.request_id,
        ctx.request,
      ).catch((failure): Outcome => {
        if (!isFromPostproof(failure)) throw failure;
        logFailure(ctx.context, "a proof is left to its webhook", failure);
        return { error: "VERIFICATION_UNAVAILABLE" };
      });
      const user = userId && (await ctx.context.internalAdapter.findUserById(userId));
      if (user) await admit(ctx, user);
      const onward = ctx.query.callbackURL || "/";
      throw ctx.redirect(error ? withError(onward, error) : onward);
    },
  ),

  postproofWebhook: createAuthEndpoint(
    WEBHOOK_PATH,
    { method: "POST", requireRequest: true, disableBody: true, metadata: HIDE_METADATA },
    async (ctx) => {
      let event: WebhookEvent;
      try {
        event = verifyWebhook(await ctx.request.text(), ctx.request.headers, postproof.options.webhookSecret);
      } catch (error) {
        throw error instanceof WebhookError ? new APIError("BAD_REQUEST", { message: error.message }) : error;
      }
      if (event.type === "verification.verified") {
        await orUnavailable(ctx.context, () => applyProof(postproof, ctx.context, event.data.request_id));
      }
      return { status: true };
    },
  ),
});
