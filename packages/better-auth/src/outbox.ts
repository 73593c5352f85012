import { type AuthContext, getCurrentAdapter, type User } from "better-auth";
import { PostproofConnectionError } from "../../client/src/index.ts";
import { type Call, callsIn, DAY, ended, fromNow, LEASE, MINUTE, PROOF_MAY_COME } from "./calls.ts";
import { asksForChange, endChanges } from "./changes.ts";
import { isProblem, logFailure, unlessNotFound } from "./errors.ts";
import type { Postproof } from "./options.ts";
import { shareAddress } from "./proofs.ts";
import { type Asking, mailRequest, sendRequest } from "./requests.ts";
import { hidesCancel, hidesMail, leaveTimeForCall } from "./timing.ts";

// After a day, a person no longer expects the mail. Any other call is repeated until it works.
const MAIL_WAITS = DAY;

const isAboutTheAddress = (error: unknown) =>
  isProblem(error, "domain_not_allowed") ||
  (isProblem(error, "invalid_input") && error.problem.errors?.some(({ field }) => field === "email"));

/**
 * Better Auth swallows the errors of a mail callback, and an error for some addresses alone would tell which have
 * accounts. So each call is stored first, and repeated under one idempotency key until Postproof has taken it.
 */
export function createOutbox(postproof: Postproof) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let lastSweep = 0;

  async function erase(auth: AuthContext, call: Call) {
    const calls = callsIn(auth.adapter);
    // A later hook has refused the deletion.
    if (await auth.internalAdapter.findUserById(call.userId)) return calls.take(call);
    for (const kind of ["signup", "change", "reverify"] as const)
      await calls.remove({ userId: call.userId, kind });
    await postproof.client.eraseUser(call.userId);
    return calls.take(call);
  }

  async function cancel(auth: AuthContext, call: Call) {
    if (call.requestId) await postproof.client.cancel(call.requestId).catch(unlessNotFound);
    return callsIn(auth.adapter).take(call);
  }

  async function mail(auth: AuthContext, call: Call) {
    const { userId, key } = call;
    const calls = callsIn(auth.adapter);
    const isChange = call.kind === "change";
    const user = await (isChange
      ? shareAddress(postproof, auth, userId)
      : auth.internalAdapter.findUserById(userId));
    if (
      !user ||
      (!isChange && user.email !== call.email) ||
      (user.email === call.email && user.emailVerified)
    ) {
      return calls.take(call);
    }
    const { request_id } = await sendRequest(postproof, JSON.parse(call.request ?? ""), key);
    const made = {
      state: "made",
      requestId: request_id,
      request: null,
      dueAt: fromNow(PROOF_MAY_COME),
    } as const;
    if (await calls.update({ key }, made)) return;
    // The change may have been ended, or the user deleted, while the request was on its way.
    if (isChange) await calls.add({ userId, kind: "cancel", requestId: request_id, dueAt: new Date() });
    await calls.add({ userId, kind: "erase", dueAt: new Date() });
    return wakeUp(auth);
  }

  /** Gives false where Postproof could not be reached. */
  async function attempt(auth: AuthContext, call: Call) {
    const { key, kind, tries, userId } = call;
    const calls = callsIn(auth.adapter);
    if (!(await calls.update({ key, tries, state: "waiting" }, { tries: tries + 1, dueAt: fromNow(LEASE) })))
      return true;
    const [make, name] =
      kind === "erase" ? [erase, "erasure"] : kind === "cancel" ? [cancel, "cancel"] : [mail, "mail"];
    try {
      await make(auth, call);
      return true;
    } catch (error) {
      const what = `the ${name} of user ${userId}`;
      if (make === mail && (isAboutTheAddress(error) || call.createdAt < fromNow(-MAIL_WAITS))) {
        logFailure(auth, `${what} is given up`, error);
        await calls.update({ key }, ended());
        return true;
      }
      logFailure(auth, `${what} waits, and will be tried again`, error);
      const asked = isProblem(error, "rate_limited") ? error.retryAfterSeconds : undefined;
      await calls.update(
        { key, state: "waiting" },
        { dueAt: fromNow(1000 * (asked ?? Math.min(2 ** tries, 60))) },
      );
      await wakeUp(auth);
      return !(error instanceof PostproofConnectionError);
    }
  }

  /** Sets the timer for the next call that waits. */
  async function wakeUp(auth: AuthContext) {
    const next = await callsIn(auth.adapter).nextWaiting();
    clearTimeout(timer);
    if (!next) return;
    timer = setTimeout(() => sweepQuietly(auth), Math.max(1000, next.dueAt.getTime() - Date.now()));
    // It must not keep a script alive. Edge runtimes have no such method.
    timer.unref?.();
  }

  async function sweep(auth: AuthContext) {
    lastSweep = Date.now();
    const calls = callsIn(auth.adapter);
    const start = new Date();
    await calls.removeOld();
    for (
      let call = await calls.nextWaiting();
      call && call.dueAt <= start;
      call = await calls.nextWaiting()
    ) {
      if (!(await attempt(auth, call))) break;
    }
    await wakeUp(auth);
  }

  const sweepQuietly = (auth: AuthContext) =>
    sweep(auth).catch((error) => logFailure(auth, "waiting calls could not be read", error));

  const inBackground = (auth: AuthContext, trying: Promise<unknown>) =>
    auth.runInBackground(
      trying.catch((error) => logFailure(auth, "a call is left to the next sweep", error)),
    );

  return {
    sweep,

    /** Any request finds what another process left behind. */
    sweepNowAndThen(auth: AuthContext) {
      if (Date.now() - lastSweep > MINUTE) auth.runInBackground(sweepQuietly(auth));
    },

    /** `user.email` is the address to prove: the account's own, or the one that it is to have. */
    async sendMail(ctx: Asking, user: User, callbackURL: string | null) {
      const auth = ctx.context;
      const calls = callsIn(auth.adapter);
      const stored = await auth.internalAdapter.findUserById(user.id);
      if (!stored) return;
      const kind = stored.email === user.email ? "signup" : "change";
      // From the cookie cache, "send again" can name an address that the account has given up.
      if (kind === "change" && !asksForChange(ctx.path)) return;
      const key = crypto.randomUUID();
      const request = JSON.stringify(mailRequest(postproof, ctx, user, { key, kind }, callbackURL));
      // A person who presses "send again" through an outage gets one mail.
      await calls.update({ userId: user.id, kind, state: "waiting" }, ended());
      const boundTo = kind === "change" ? stored.email : null;
      const call = { key, kind, userId: user.id, email: user.email, boundTo, request } as const;
      const trying = attempt(auth, await calls.add({ ...call, dueAt: fromNow(LEASE) }));
      if (hidesMail(ctx.path, auth)) inBackground(auth, trying);
      else await trying;
    },

    /** Ends the user's changes, but those to `kept`, here and at Postproof. */
    async cancelChanges(
      { context: auth, path }: Pick<Asking, "context" | "path">,
      userId: string,
      kept?: string,
    ) {
      const cancels = await endChanges(auth, userId, kept);
      if (cancels.length === 0) return;
      const trying = Promise.all(cancels.map((call) => attempt(auth, call)));
      if (!hidesCancel(path, auth)) return void (await trying);
      inBackground(auth, trying);
      // An answer that hides a mail is held anyway.
      if (!hidesMail(path, auth)) await leaveTimeForCall(auth);
    },

    /** Runs in the transaction that deletes the user, so that no crash loses the erasure. */
    async noteErasure(auth: AuthContext, userId: string) {
      await callsIn(await getCurrentAdapter(auth.adapter)).add({
        userId,
        kind: "erase",
        dueAt: fromNow(LEASE),
      });
    },

    async eraseNow(auth: AuthContext, userId: string) {
      for (const call of await callsIn(auth.adapter).find({ userId, kind: "erase" }))
        await attempt(auth, call);
    },
  };
}
