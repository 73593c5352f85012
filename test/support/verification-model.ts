// What the docs promise of verifications and their attempts, as plain objects. Time is in minutes.

const LIFETIME = { signup: 30, change: 30, reverify: 10, notice: 24 * 60 };
const MAX_CODES = 5;
const MAX_WAIT = 4 * 60;
const REVIVAL = 7 * 24 * 60;

const isFinal = ({ status }) => ["confirmed", "expired", "revoked"].includes(status);
const isUnsent = ({ status }) => status === "queued" || status === "sending";
const isPending = (attempt) => isUnsent(attempt) || (!isFinal(attempt) && attempt.left > 0);

const isUsable = (attempt) => !isFinal(attempt) && attempt.left > 0;
const groupOf = ({ purpose }) => (purpose === "change" ? "signup" : purpose);

export class Model {
  attempts = [];
  provenAddresses = new Map();

  constructor(resendPolicy) {
    this.supersedes = resendPolicy === "supersede";
  }

  #ofUser = ({ user }) => this.attempts.filter((attempt) => attempt.verification.user === user);
  #of = (verification) => this.attempts.filter((attempt) => attempt.verification === verification);

  #revoke(attempt) {
    if (!isFinal(attempt)) Object.assign(attempt, { status: "revoked", left: Math.min(attempt.left, 0) });
  }

  #close(verification, state) {
    if (verification.state === "open") verification.state = state;
    for (const attempt of this.#of(verification)) this.#revoke(attempt);
  }

  #giveUp(attempt) {
    if (attempt.uncertain > 0) Object.assign(attempt, { status: "failed", mayHaveArrived: true });
    else this.#revoke(attempt);
  }

  #add(verification, key) {
    for (const older of this.#ofUser(verification)) {
      if (verification.purpose === "notice" || groupOf(older.verification) !== groupOf(verification))
        continue;
      if (older.verification.email !== verification.email) this.#close(older.verification, "replaced");
      else if (this.supersedes && older.verification === verification) this.#revoke(older);
      else if (older.status === "sending") older.lastTry = true;
      else if (older.status === "queued") this.#giveUp(older);
    }
    const attempt = {
      verification,
      key,
      status: "queued",
      age: 0,
      left: LIFETIME[verification.purpose],
      uncertain: 0,
    };
    this.attempts.push(attempt);
    return { outcome: "accepted", attempt };
  }

  request(user, given, key, purpose) {
    const email = purpose === "reverify" ? this.provenAddresses.get(user) : given;
    if (!email) return { outcome: "no_proven_address" };
    if (email !== given) return { outcome: "not_the_proven_address" };
    const first = key && this.#ofUser({ user }).find((attempt) => attempt.key === key);
    if (!first) return this.#add({ user, email, purpose, state: "open" }, key);
    const isRepeat =
      first.verification.purpose === purpose &&
      (purpose === "reverify" || first.verification.email === email);
    return isRepeat ? { outcome: "accepted", attempt: first } : { outcome: "idempotency_key_reused" };
  }

  resend({ verification }) {
    const isRecent = this.#of(verification).some((attempt) => isPending(attempt) || attempt.left > -REVIVAL);
    return verification.state === "open" && isRecent
      ? this.#add(verification)
      : { outcome: "not_resendable" };
  }

  cancel({ verification }) {
    this.#close(verification, "cancelled");
    return verification.state === "verified" ? "already_verified" : "cancelled";
  }

  /** Whether the code of `attempt` counts with the request ID of `typedIn`, which is of the same verification. */
  countsWith(attempt, typedIn) {
    const live = [typedIn, ...this.#of(attempt.verification).toReversed()].filter(isUsable);
    return !isUsable(attempt) || [...new Set(live)].indexOf(attempt) < MAX_CODES;
  }

  confirm(attempt) {
    const { verification } = attempt;
    const { user, email, purpose } = verification;
    if (verification.state === "verified") return "used";
    if (attempt.status === "revoked") return "revoked";
    if (!isUsable(attempt)) return "expired";
    attempt.status = "confirmed";
    verification.state = "verified";
    const former = this.provenAddresses.get(user);
    if (purpose !== "reverify") this.provenAddresses.set(user, email);
    for (const { verification: other } of this.#ofUser(verification)) {
      const isOutdated = other.purpose === "reverify" && other.email !== email;
      if (groupOf(other) === groupOf(verification) || isOutdated) this.#close(other, "replaced");
    }
    if (purpose === "change" && former && former !== email)
      this.#add({ user, email: former, purpose: "notice", state: "notice" });
    return "verified";
  }

  status({ verification }) {
    if (verification.state === "verified") return "verified";
    return verification.state === "open" && this.#of(verification).some(isPending) ? "pending" : "expired";
  }

  /** Gives the attempts that a worker with room gets. */
  claim() {
    const claimed = [];
    const busy = new Set(
      this.attempts.filter(({ lease }) => lease).map(({ verification }) => verification.user),
    );
    for (const attempt of this.attempts.filter(({ status }) => status === "queued")) {
      if (attempt.age > MAX_WAIT) attempt.status = "failed";
      else if (!busy.has(attempt.verification.user)) {
        claimed.push(
          Object.assign(attempt, {
            status: "sending",
            left: LIFETIME[attempt.verification.purpose],
            lease: Symbol(),
          }),
        );
      }
    }
    return claimed;
  }

  finish(attempt, lease, kind) {
    if (attempt.lease !== lease) return "lease_lost";
    attempt.lease = undefined;
    if (kind === "uncertain") attempt.uncertain++;
    if (attempt.status !== "sending") return "recorded";
    if (kind === "sent")
      Object.assign(attempt, {
        status: "sent",
        left: LIFETIME[attempt.verification.purpose],
        mayHaveArrived: true,
      });
    else if (kind === "failed")
      Object.assign(attempt, { status: "failed", mayHaveArrived: attempt.uncertain > 0 });
    else if (attempt.lastTry || attempt.uncertain === 3) this.#giveUp(attempt);
    else attempt.status = "queued";
    return "recorded";
  }

  loseWorkers() {
    for (const attempt of this.attempts) if (attempt.lease) this.finish(attempt, attempt.lease, "uncertain");
  }

  pass(minutes) {
    for (const attempt of this.attempts) {
      Object.assign(attempt, { age: attempt.age + minutes, left: attempt.left - minutes });
    }
  }

  markExpiry() {
    for (const attempt of this.attempts) {
      if (attempt.mayHaveArrived && !isFinal(attempt) && attempt.left <= 0) attempt.status = "expired";
    }
  }
}
