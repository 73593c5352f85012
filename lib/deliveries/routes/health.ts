import { DOUBTFUL_ENDINGS, ROUTE_REASONS, type RouteReason } from "../../contract/route-reasons.ts";
import type { Outcome } from "../../providers/outcome.ts";
import { MAX_WAIT_HOURS } from "../policy.ts";

// Whether a route takes mail, judged by how its tries end and not by their words. Times are in milliseconds.

export type Rest = {
  reason: RouteReason;
  detail?: string;
  since: number;
  probeAt: number;
  /** It may yet be a run of bad addresses, so a mail's first try need not wait for `probeAt`. */
  takesUntriedMail?: boolean;
};

export type EndedTry = {
  outcome: Outcome;
  startedAt: number;
  recipient: { addressKey: string; domain: string };
  /** When this route first gave this mail the same answer, if it has. */
  firstRefusedAt?: number;
  /** A later route takes mail, so that a rest of this one holds nobody up. */
  canSpare?: boolean;
  /** Bulk mail is retried only after all of it has had a first try. */
  isBulkRetry?: boolean;
  /** A mail's first try, while no other route takes mail: the kind that `takesUntriedMail` lets through. */
  isUntried?: boolean;
};

/** This many unrelated recipients, with no success between, show that a doubtful ending is the route's. */
export const SEVERAL = 3;

// A pause is a quarter of the rest so far, so a route is used again soon after a short fault and spared in a long one.
const PAUSE_SHARE = 0.25;
const USUAL_PAUSE = { least: 1000, most: 20_000 };
const PAUSE_OF_REASON: Partial<Record<RouteReason, typeof USUAL_PAUSE>> = {
  // Providers lock an account after many failed sign-ins.
  relay_auth: { least: 10_000, most: 20_000 },
  // It may yet be a run of bad addresses, and then retries of good mail wait behind them.
  refusal_unclear: { least: 50, most: 2000 },
};

/** No mail can cause these by itself. */
const NEVER_ONE_MAIL: RouteReason[] = ["relay_unreachable", "relay_tls", "relay_auth", "relay_rate"];

// A limit on rate, in words that we do not know, also refuses one mail twice while it takes others. So an unclear
// refusal proves nothing until it has outlasted this, counted from when the route last rested too,
const PATIENCE_MS = 10_000;
// and once the route takes a mail that it had refused unclearly, only if it still takes mail this much later.
const DISTRUST_MS = 60_000;

export function pauseOf({ reason, since }: Pick<Rest, "reason" | "since">, now: number) {
  const { least, most } = PAUSE_OF_REASON[reason] ?? USUAL_PAUSE;
  return Math.min(most, Math.max(least, (now - since) * PAUSE_SHARE));
}

export class Health {
  /** Set while the route rests. Each refusal replaces the object. */
  rest: Rest | undefined;
  /** The start of the latest try that it took. */
  tookMailAt = Number.NEGATIVE_INFINITY;
  #recoveredAt = Number.NEGATIVE_INFINITY;
  #relentedAt = Number.NEGATIVE_INFINITY;
  readonly #doubted = new Set<string>();

  recover(now: number) {
    this.rest = undefined;
    this.#recoveredAt = now;
    this.#doubted.clear();
  }

  /** `wasUnclear` says that the route's last answer to this mail was an unclear refusal. */
  noteSent({ startedAt }: EndedTry, wasUnclear: boolean, now: number) {
    this.tookMailAt = Math.max(this.tookMailAt, startedAt);
    if (wasUnclear) this.#relentedAt = now;
    // A try that was under way when the rest began says nothing of the route since.
    if (!this.rest) this.#doubted.clear();
    else if (startedAt > this.rest.since) this.recover(now);
  }

  /** Gives the outcome to record: an unclear refusal that has proven to be about the mail fails it. */
  noteRefused(ended: EndedTry, now: number): Outcome {
    const { outcome, startedAt, recipient, firstRefusedAt = Infinity } = ended;
    if (outcome.kind !== "retry" && outcome.kind !== "uncertain") return outcome;
    const isStall = outcome.reason === "recipient_stalled";
    // A relay may put off all mail for hours. With no other way out, retries serve as well as probes.
    const isPutOff = outcome.kind === "retry" && outcome.mayBeOfRoute && (ended.canSpare || this.rest);
    const named = ROUTE_REASONS.find((known) => known === outcome.reason);
    const reason = isStall ? "no_reply" : isPutOff ? "relay_error" : named;
    if (!reason || startedAt < this.#recoveredAt) return outcome;

    const isSingledOut = this.tookMailAt > firstRefusedAt && !NEVER_ONE_MAIL.includes(reason);
    if (isSingledOut && !this.rest) {
      const hasLasted = now - Math.max(firstRefusedAt, this.#recoveredAt) > PATIENCE_MS;
      const isFinal =
        reason === "refusal_unclear" && hasLasted && this.tookMailAt - this.#relentedAt > DISTRUST_MS;
      return isFinal ? { kind: "failed", reason: "recipient_refused", detail: outcome.detail } : outcome;
    }
    const askedSeconds = outcome.retryAfterSeconds ?? 0;
    const isDoubtful = isPutOff || DOUBTFUL_ENDINGS.some((doubtful) => doubtful === reason);
    if (!this.rest && isDoubtful && !askedSeconds) {
      if (this.#doubted.add(isStall ? recipient.domain : recipient.addressKey).size < SEVERAL) return outcome;
    }
    const since = this.rest?.since ?? now;
    const usualProbeAt = now + pauseOf({ reason, since }, now);
    const askedProbeAt = now + Math.min(askedSeconds, MAX_WAIT_HOURS * 3600) * 1000;
    const isUnclear = reason === "refusal_unclear";
    // Only probes take retries, so a stream of first tries must neither put them off nor use them up.
    const isNoProbe = isUnclear && ended.isUntried && this.rest?.takesUntriedMail;
    const probeAt = Math.max(this.rest?.probeAt ?? 0, isNoProbe ? 0 : usualProbeAt, askedProbeAt);
    const takesUntriedMail = isUnclear && probeAt <= usualProbeAt && !ended.isBulkRetry;
    this.rest = { reason, detail: outcome.detail, since, probeAt, takesUntriedMail };
    return outcome;
  }
}
