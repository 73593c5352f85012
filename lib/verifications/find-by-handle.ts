import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../base/caller.ts";
import { parseRequestId } from "../base/ids.ts";
import { codeCharges } from "../budgets/kinds.ts";
import { type App, appOf } from "../config/apps.ts";
import { v } from "../db/aliases.ts";
import { selected } from "../db/fields.ts";
import { bitsOfRequestId } from "../db/schema/verifications.ts";
import { triesUserLock } from "../db/user-locks.ts";
import {
  type Finder,
  lockingGuessBudgets,
  MAX_CODES_PER_GUESS,
  type ProvingAttempt,
  provingAttempt,
} from "./candidates.ts";
import { type Held, type Located, lockingWith, siblingsOf } from "./locate.ts";
import { parseToken } from "./proofs.ts";
import { isResendable } from "./resend.ts";

/** As typed: a link's token, or a request ID and a code. */
export type HandleConfirmation = { caller: Caller } & (
  | { token: string }
  | { requestId: string; code: string }
);

const lock = lockingWith(provingAttempt);

export const byHandle: Finder<HandleConfirmation> = {
  async find(settings, tx, calls) {
    const found = await lock(settings, tx, calls);
    return calls.map((call, index) => {
      const held = found[index];
      if (typeof held !== "object") return held;
      const attempts =
        "token" in call
          ? held.attempts.filter(({ id }) => id === held.target.id)
          : withCodes(appOf(settings, held.target.app), held);
      return { target: held.target, candidates: attempts.map((attempt) => ({ ...held, attempt })) };
    });
  },

  mayCost(call) {
    const requestId = "requestId" in call && parseRequestId(call.requestId);
    return requestId ? codeCharges({ app: call.caller.app, addressKey: requestId }) : [];
  },

  lockBudgets: lockingGuessBudgets(
    (requestId) => `
      select (select ${selected(v.addressKey).sql} from postproof.verifications v where v.id = a.verification_id)
      from postproof.verification_attempts a
      where ${bitsOfRequestId("a.request_id")} = ${bitsOfRequestId(requestId)} and ${triesUserLock("a.user_id")}`,
  ),

  isWellFormed: (call) => Boolean("token" in call ? parseToken(call.token) : parseRequestId(call.requestId)),
};

/** Another request of the same user that asked the very same, as when the host app asks afresh for "send again". */
const isTwin = (other: ProvingAttempt, target: Located) =>
  other.verificationId !== target.verificationId &&
  target.purpose !== "reverify" &&
  // Whoever asks for a link alone wants nothing that can be guessed.
  target.method !== "link" &&
  other.purpose === target.purpose &&
  other.addressKey === target.addressKey &&
  other.action === target.action &&
  other.begunWithKey === target.begunWithKey &&
  isDeepStrictEqual(other.metadata, target.metadata);

/**
 * The attempts whose codes count for a request ID: its own, then its verification's, then its twins', each newest first.
 * Dead ones follow, which prove nothing and only tell why a code is refused.
 */
function withCodes(app: App, held: Held<ProvingAttempt>): ProvingAttempt[] {
  const { target } = held;
  const newestFirst = held.attempts.toSorted((one, other) => one.ageSeconds - other.ageSeconds);
  const siblings = siblingsOf({ target, attempts: newestFirst });
  const own = siblings.toSorted(
    (one, other) => Number(other.id === target.id) - Number(one.id === target.id),
  );
  const twins = newestFirst.filter((attempt) => isTwin(attempt, target));
  const state = own[0]?.verificationState;
  const live = [...own, ...(state === "open" && isResendable(app, own) ? twins : [])].filter(
    ({ usable, codeDigest }) => usable && codeDigest,
  );
  return [
    ...live.slice(0, MAX_CODES_PER_GUESS),
    ...own.filter(({ usable }) => !usable),
    ...(state === "verified" ? twins.filter(({ status }) => status === "confirmed") : []),
  ];
}
