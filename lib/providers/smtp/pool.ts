import { Session, type SessionOptions } from "./session.ts";

// Relays drop idle connections; closing them first spares the next mail a wasted round trip.
const MAX_IDLE_MS = 10_000;
// How long the pool keeps to a limit that it has met, before it tries one more connection.
const KEEP_LIMIT_MS = 60_000;
// So many may connect at once for each that is open. Ten take three rounds, and a low limit refuses few.
const GROWTH = 3;

type Waiter = PromiseWithResolvers<Session>;

/**
 * Up to `max` sessions, or as many as the relay allows. It learns that from a refused connection while others are
 * open, whatever the words. nodemailer's own pool hides whether a broken try had handed its message over.
 */
export function openPool(options: SessionOptions, max: number, timeoutSeconds: number) {
  const connecting = new Set<Session>();
  const open = new Set<Session>();
  let idle: { session: Session; since: number }[] = [];
  let waiters: Waiter[] = [];
  let newest: Session | undefined;
  let closedFor: string | undefined;
  let limit = max;
  let keepLimitUntil = 0;

  const size = () => Math.min(max, performance.now() < keepLimitUntil ? limit : limit + 1);

  const reaper = setInterval(() => {
    for (const { session, since } of idle) if (performance.now() - since > MAX_IDLE_MS) session.quit();
  }, 1000).unref();

  /** A session that fails to finish `step` in time is closed. */
  function inTime<T>(session: Session, step: Promise<T>): Promise<T> {
    const deadline = setTimeout(
      () => session.abort(`No answer in ${timeoutSeconds} s`),
      timeoutSeconds * 1000,
    );
    return step.finally(() => clearTimeout(deadline));
  }

  function grow() {
    // With none open, only one connects, so that a wrong password costs one failed sign-in.
    const atOnce = limit < max ? 1 : Math.max(1, open.size * GROWTH);
    while (connecting.size < Math.min(waiters.length, atOnce, size() - open.size)) void connect();
  }

  async function connect() {
    const session: Session = new Session(options, () => {
      idle = idle.filter((one) => one.session !== session);
      if (open.delete(session)) queueMicrotask(grow);
    });
    const isTestOfLimit = limit < max;
    connecting.add(session);
    try {
      await inTime(session, session.open());
      connecting.delete(session);
      open.add(session);
      newest = session;
      limit = Math.max(limit, open.size);
      release(session);
    } catch (error) {
      session.abort("The sign-in failed");
      if (connecting.delete(session)) onRefused(error, isTestOfLimit);
    }
    grow();
  }

  function onRefused(error: unknown, isTestOfLimit: boolean) {
    if (open.size > 0) {
      limit = open.size;
      // Of several that connect at once, a relay may refuse more than it must. One by itself shows the true limit.
      if (isTestOfLimit) keepLimitUntil = performance.now() + KEEP_LIMIT_MS;
    } else if (connecting.size === 0) {
      // This is an outage, and says nothing of a limit.
      [limit, keepLimitUntil] = [max, 0];
      for (const waiter of waiters.splice(0)) waiter.reject(error);
    }
  }

  function release(session: Session) {
    if (!open.has(session)) return;
    const waiter = waiters.shift();
    if (waiter) waiter.resolve(session);
    else idle.push({ session, since: performance.now() });
  }

  /** Forgets the sessions that are still connecting: the next try must not wait for one that hangs. */
  function stopConnecting(cause: string) {
    const sessions = [...connecting];
    connecting.clear();
    for (const session of sessions) session.abort(cause);
  }

  return {
    size,
    /** The last session that was opened, which may have ended since. */
    newest: () => newest,
    release,
    /** `session` rejects where none is open and none can be opened, or after `cancel`. */
    acquire(): { session: Promise<Session>; cancel(cause: string): void } {
      const waiter: Waiter = Promise.withResolvers();
      const ready = idle.pop()?.session;
      if (closedFor) waiter.reject(new Error(closedFor));
      else if (ready) waiter.resolve(ready);
      else {
        waiters.push(waiter);
        grow();
      }
      function cancel(cause: string) {
        waiters = waiters.filter((other) => other !== waiter);
        waiter.reject(new Error(cause));
        if (waiters.length === 0 && open.size === 0) stopConnecting(cause);
      }
      return { session: waiter.promise, cancel };
    },
    /** For a session whose mail was refused. The try need not wait for it. */
    resetAndRelease(session: Session) {
      inTime(session, session.reset()).then(
        () => release(session),
        () => session.abort("The reset failed"),
      );
    },
    close(cause: string) {
      closedFor = cause;
      clearInterval(reaper);
      for (const waiter of waiters.splice(0)) waiter.reject(new Error(cause));
      stopConnecting(cause);
      for (const { session } of idle) session.quit();
      for (const session of open) session.abort(cause);
    },
  };
}

export type Pool = ReturnType<typeof openPool>;
