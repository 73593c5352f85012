import { type AuthContext, getCurrentAdapter, type User } from "better-auth";
import { PostproofConnectionError } from "../../client/src/index.ts";
import { type Call, callsIn, DAY, ended, fromNow, LEASE, MINUTE, PROOF_MAY_COME } from "./calls.ts";
import { asksForChange } from "./changes.ts";
import { isProblem, logFailure, unlessNotFound } from "./errors.ts";
import { actionOf } from "./guards.ts";
import type { Postproof } from "./options.ts";
import { shareAddress } from "./proofs.ts";
import { type Asking, mailRequest, sendRequest } from "./requests.ts";
import { fixedAnswerTime, hidesCancel, hidesMail, leaveTimeForCall } from "./timing.ts";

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
    const { userId, key, kind } = call;
    const calls = callsIn(auth.adapter);
    const isChange = kind === "change";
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
    if (await calls.update({ key, kind }, made)) return;
    // The mail may have been cancelled, or the user deleted, while the request was on its way.
    await calls.add({ userId, kind: "cancel", requestId: request_id, dueAt: new Date() });
    await calls.add({ userId, kind: "erase", dueAt: new Date() });
    return wakeUp(auth);
  }

  /** Gives false where Postproof could not be reached. */
  async function attempt(auth: AuthContext, call: Call) {
    const { key, kind, tries, userId } = call;
    const calls = callsIn(auth.adapter);
    // With its kind, since the row of a mail can become its cancel.
    const waiting = { key, kind, state: "waiting" } as const;
    if (!(await calls.update({ ...waiting, tries }, { tries: tries + 1, dueAt: fromNow(LEASE) })))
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
        await calls.update(waiting, ended());
        return true;
      }
      logFailure(auth, `${what} waits, and will be tried again`, error);
      const asked = isProblem(error, "rate_limited") ? error.retryAfterSeconds : undefined;
      await calls.update(waiting, { dueAt: fromNow(1000 * (asked ?? Math.min(2 ** tries, 60))) });
      await wakeUp(auth);
      return !(error instanceof PostproofConnectionError);
    }
  }

  async function cancelNow(auth: AuthContext, userId: string) {
    const calls = callsIn(auth.adapter);
    // These have nothing to cancel. A request that is still on its way adds a cancel of its own.
    await calls.remove({ userId, kind: "cancel", requestId: null });
    await Promise.all((await calls.find({ userId, kind: "cancel" })).map((call) => attempt(auth, call)));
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
      const asked = mailRequest(postproof, ctx, user, { key, kind }, callbackURL);
      // Only a free address gets mail, so what is left of the IP address's budget would tell it from a taken one.
      // A guarded change pays for each new address with a re-verification, and the address's budgets bound its repeats.
      // Other mail stays counted: Better Auth limits no call from the app's own server, so nothing else would bound it.
      if (kind === "change" && stored.emailVerified && actionOf(postproof, auth.options, ctx.path))
        asked.body.client_ip = undefined;
      const request = JSON.stringify(asked);
      // A person who presses "send again" through an outage gets one mail.
      await calls.update({ userId: user.id, kind, state: "waiting" }, ended());
      const boundTo = kind === "change" ? stored.email : null;
      const call = { key, kind, userId: user.id, email: user.email, boundTo, request } as const;
      const trying = attempt(auth, await calls.add({ ...call, dueAt: fromNow(LEASE) }));
      if (hidesMail(ctx.path, auth)) inBackground(auth, trying);
      else await trying;
    },

    /**
     * Ends the user's mail of one kind, but that to `kept`. One statement turns each row into its own cancel, so none is
     * missed and none loses its request ID. From then on the proof of a change is refused, so Postproof may be away.
     */
    async cancelMail(
      { context: auth, path }: Pick<Asking, "context" | "path">,
      userId: string,
      kind: "signup" | "change",
      kept?: string,
    ) {
      const answerAt = fixedAnswerTime();
      const forgotten = { email: null, boundTo: null, request: null };
      const hadMail = await callsIn(auth.adapter).update(
        { userId, kind },
        { kind: "cancel", state: "waiting", tries: 0, dueAt: fromNow(LEASE), ...forgotten },
        kept ? { email: kept } : {},
      );
      if (!hadMail) return;
      const trying = cancelNow(auth, userId);
      if (!hidesCancel(path, auth)) return trying;
      inBackground(auth, trying);
      // An answer that hides a mail is held anyway.
      if (!hidesMail(path, auth)) await leaveTimeForCall(auth, answerAt);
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
