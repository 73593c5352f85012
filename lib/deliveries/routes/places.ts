import type { Claim } from "../claim.ts";
import type { Room } from "../take-jobs.ts";

/** A try that is under way. Times are by `performance.now()`. */
export type Place = {
  claim: Pick<Claim, "email" | "domain" | "bulk" | "tries">;
  startedAt: number;
  /** Since when it has waited for the relay's answer about its recipient, while it does. */
  askingSince?: number;
  cutOff?: (cause: string) => void;
};

export const needsSmtputf8 = ({ email }: Pick<Claim, "email">) => /\P{ASCII}/u.test(email);

/** Whether a later route takes mail that needs SMTPUTF8, or mail that does not. */
export type CanSpare = (withSmtputf8: boolean) => boolean;

/** A relay that is well answers far sooner. */
const STALL_MS = 3000;
const STAYS_STALLED_MS = 30_000;
// The share of connections that retries and bulk mail leave to people who are signing up now.
const RESERVED_SHARE = 0.2;

/** Shares a route's connections, so that neither bulk mail nor a domain that does not answer can take them all. */
export class Places {
  readonly #taken = new Set<Place>();
  readonly #stalledUntil = new Map<string, number>();

  take(place: Place) {
    this.#taken.add(place);
  }

  free(place: Place) {
    this.#taken.delete(place);
  }

  /** The relay has answered about this place's recipient. */
  noteAnswer(place: Place, now: number) {
    if (now - (place.askingSince ?? now) < STALL_MS) this.#stalledUntil.delete(place.claim.domain);
    place.askingSince = undefined;
  }

  /** How many tries that began after `since` are under way and not yet slow. */
  lively(now: number, since = Number.NEGATIVE_INFINITY) {
    return [...this.#taken].filter(({ startedAt }) => startedAt > Math.max(since, now - STALL_MS)).length;
  }

  /**
   * What a claim may take now. Stalled domains together get half of the connections, or none where `canSpare` says
   * that a later route takes their mail. Tries beyond that are cut off, which is safe: nothing was handed over.
   */
  room(connections: number, canSpare: CanSpare, onlyPinned: boolean, now: number): Room {
    const taken = [...this.#taken];
    const asking = taken.filter(({ askingSince = now }) => now - askingSince >= STALL_MS);
    for (const { claim } of asking) this.#stalledUntil.set(claim.domain, now + STAYS_STALLED_MS);
    for (const [domain, until] of this.#stalledUntil) if (until < now) this.#stalledUntil.delete(domain);

    const half = Math.max(1, Math.floor(connections / 2));
    const kept = asking.filter(({ claim }) => !canSpare(needsSmtputf8(claim))).slice(0, half);
    for (const place of asking)
      if (!kept.includes(place)) place.cutOff?.(`No answer for this recipient in ${STALL_MS / 1000} s`);

    const share = canSpare(onlyPinned) ? 0 : half;
    const others = taken.filter(({ claim }) => !this.#stalledUntil.has(claim.domain));
    const stalled = taken.length - others.length;
    const isShareSpent = stalled >= share;
    const mostOfOneClaim = this.#stalledUntil.size === 0 || isShareSpent ? Infinity : share - stalled;
    const inBackground = others.filter(({ claim }) => claim.bulk || claim.tries > 1).length;
    return {
      free: Math.max(0, Math.min(connections - taken.length, mostOfOneClaim)),
      background: Math.max(1, Math.floor((connections - stalled) * (1 - RESERVED_SHARE))) - inBackground,
      ignoredDomains: isShareSpent ? [...this.#stalledUntil.keys()] : [],
      onlyPinned,
    };
  }
}
