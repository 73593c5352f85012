// What the docs promise of verifications and their attempts, as plain objects. Time is in minutes.

const LIFETIME = 30;
const MAX_WAIT = 4 * 60;
const REVIVAL = 7 * 24 * 60;

const isFinal = ({ status }) => ["confirmed", "expired", "revoked"].includes(status);
const isUnsent = ({ status }) => status === "queued" || status === "sending";
const isPending = (attempt) => isUnsent(attempt) || (!isFinal(attempt) && attempt.left > 0);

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
      if (older.verification.email !== verification.email) this.#close(older.verification, "replaced");
      else if (this.supersedes && older.verification === verification) this.#revoke(older);
      else if (older.status === "sending") older.lastTry = true;
      else if (older.status === "queued") this.#giveUp(older);
    }
    const attempt = { verification, key, status: "queued", age: 0, left: LIFETIME, uncertain: 0 };
    this.attempts.push(attempt);
    return { outcome: "accepted", attempt };
  }

  request(user, email, key) {
    const first = key && this.#ofUser({ user }).find((attempt) => attempt.key === key);
    if (!first) return this.#add({ user, email, state: "open" }, key);
    const isRepeat = first.verification.email === email;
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

  confirm(attempt) {
    const { verification } = attempt;
    if (verification.state === "verified") return "used";
    if (attempt.status === "revoked") return "revoked";
    if (isFinal(attempt) || attempt.left <= 0) return "expired";
    attempt.status = "confirmed";
    verification.state = "verified";
    this.provenAddresses.set(verification.user, verification.email);
    for (const other of this.#ofUser(verification)) this.#close(other.verification, "replaced");
    return "verified";
  }

  status({ verification }) {
    if (verification.state === "verified") return "verified";
    return verification.state === "open" && this.#of(verification).some(isPending) ? "pending" : "expired";
  }

  /** Gives the attempts that a worker with room gets. */
  claim() {
    const claimed = [];
    for (const attempt of this.attempts.filter(({ status }) => status === "queued")) {
      if (attempt.age > MAX_WAIT) attempt.status = "failed";
      else if (!this.#ofUser(attempt.verification).some((other) => other.lease)) {
        claimed.push(Object.assign(attempt, { status: "sending", left: LIFETIME, lease: Symbol() }));
      }
    }
    return claimed;
  }

  finish(attempt, lease, kind) {
    if (attempt.lease !== lease) return "lease_lost";
    attempt.lease = undefined;
    if (kind === "uncertain") attempt.uncertain++;
    if (attempt.status !== "sending") return "recorded";
    if (kind === "sent") Object.assign(attempt, { status: "sent", left: LIFETIME, mayHaveArrived: true });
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
