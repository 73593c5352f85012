import type { Caller } from "../base/caller.ts";
import type { Charge } from "../budgets/kinds.ts";
import { lockingBudgets } from "../budgets/spend.ts";
import type { Settings } from "../config/settings.ts";
import { a, u, v } from "../db/aliases.ts";
import type { Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { like, pick, type RowOf } from "../db/fields.ts";
import { storedAttempt } from "./attempts-of-users.ts";
import type { Held, Located } from "./locate.ts";

/** Each live code that a guess is held against adds to its odds. docs/threat-model.md counts on this number. */
export const MAX_CODES_PER_GUESS = 5;

/** An attempt, with what a confirmation needs to know of it beyond the usual. */
export const provingAttempt = {
  ...storedAttempt,
  ...pick(a, "askedWithKey", "createdAt"),
  ...pick(v, "action", "metadata", "begunWithKey"),
  /** The address that a `change` would replace. */
  formerEmail: like(
    u.verifiedEmail,
    "case when v.purpose = 'change' then (select u.verified_email from postproof.users u where u.id = a.user_id) end",
  ),
};
export type ProvingAttempt = RowOf<typeof provingAttempt>;

/** The token or code of `attempt` would prove the verification of `target`. */
export type Candidate = Held<ProvingAttempt> & { attempt: ProvingAttempt };

/** What a token or code is held against. A guess is charged to `target`, and told in its history if it is wrong. */
type Trial = { target: Located; candidates: Candidate[] };

/** One way in which confirmations name their verification. */
export type Finder<Call extends { caller: Caller }> = {
  /** Locks each call's users, in one round trip. */
  find(settings: Settings, tx: Transaction, calls: Call[]): Promise<(Trial | Locked | undefined)[]>;
  /** What a guess may cost, before its address is known. `lockBudgets` turns these subjects into the address's key. */
  mayCost(call: Call): Charge[];
  lockBudgets: ReturnType<typeof lockingBudgets>;
  /** False where the call could name nothing at all. */
  isWellFormed(call: Call): boolean;
};

/** `addressKeyOf` gives the SQL that finds a guess's address. The other budgets know their subject. */
export const lockingGuessBudgets = (addressKeyOf: (named: string) => string) =>
  lockingBudgets(
    (named) => `case when family = 'code_per_address' then (${addressKeyOf(named)}) else ${named} end`,
  );
