// The rate that a route allows, learned from its refusals. Times are in milliseconds.

const WINDOW_MS = 1000;
const MARGIN = 0.9;
// The rate stays near what was learned, doubles after this long, and then grows ever faster. One refusal may be a
// passing fault, so it is outgrown quickly; a second one shows a limit.
const DOUBLES_AFTER_MS = { once: 2000, again: 30_000 };
const FORGOTTEN_AFTER_MS = 180_000;

export class AllowedRate {
  #sentAt: number[] = [];
  #refusedAt: number | undefined;
  #learned: { perSecond: number; at: number; doublesAfter: number } | undefined;

  /** Mails per second, or nothing where no limit is known. */
  at(now: number): number | undefined {
    const learned = this.#learned;
    if (!learned || now - learned.at > FORGOTTEN_AFTER_MS) return undefined;
    return learned.perSecond * (1 + ((now - learned.at) / learned.doublesAfter) ** 3);
  }

  noteRefused(now: number) {
    this.#refusedAt ??= now;
  }

  noteSent(startedAt: number, now: number) {
    const refusedAt = this.#refusedAt;
    // Only now have the tries that were under way at the refusal ended, so that they can be counted.
    if (refusedAt !== undefined && startedAt > refusedAt) {
      const taken = this.#sentAt.filter((at) => at > refusedAt - WINDOW_MS).length;
      const before = this.at(refusedAt);
      if (taken > 0) {
        const doublesAfter = DOUBLES_AFTER_MS[before === undefined ? "once" : "again"];
        this.#learned = { perSecond: MARGIN * Math.min(taken, before ?? taken), at: now, doublesAfter };
      }
      this.#refusedAt = undefined;
    }
    this.#sentAt.push(now);
    const keepFrom = (this.#refusedAt ?? now) - WINDOW_MS;
    // In bulk, since shifting a long array for each mail would cost more than the mail.
    if ((this.#sentAt[0] ?? now) < keepFrom - WINDOW_MS)
      this.#sentAt = this.#sentAt.filter((at) => at > keepFrom);
  }
}
