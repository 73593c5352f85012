import { type Address, addressKeyOf } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { userKeyOfId } from "../base/ids.ts";
import { codeCharges } from "../budgets/kinds.ts";
import type { Purpose } from "../contract/states.ts";
import { u, v } from "../db/aliases.ts";
import { LOCKED } from "../db/batcher.ts";
import { bool, int, nullable, selected } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { attemptsOfUsers, byUser, IS_USABLE } from "./attempts-of-users.ts";
import { type Finder, lockingGuessBudgets, MAX_CODES_PER_GUESS, provingAttempt } from "./candidates.ts";
import { located } from "./locate.ts";

/** From a host app that holds no request ID. Without a `purpose`, it means `signup` and `change`. */
export type PersonConfirmation = { caller: Caller; code: string; purpose?: Purpose } & (
  | { address: Address }
  | { externalId: string }
);

function personOf(call: PersonConfirmation) {
  const { app } = call.caller;
  return {
    addressKey: "address" in call ? addressKeyOf(app, call.address) : undefined,
    userKey: "externalId" in call ? userKeyOfId(app, call.externalId) : undefined,
    purpose: call.purpose,
  };
}

export const textOfPerson = (call: PersonConfirmation) => JSON.stringify(personOf(call));

// Live codes come first, and of those the host app's own, so that no stranger's requests can crowd them out.
const CANDIDATES = `lateral (
  select a.*, row_number() over (order by (${IS_USABLE}) desc, v.begun_with_key desc, a.created_at desc) as place
  from (
    select * from postproof.verifications
    where people."addressKey" is not null and address_key = people."addressKey"
    union all
    select * from postproof.verifications
    where people."userKey" is not null and user_id = (select id from postproof.users where key = people."userKey")
  ) v, lateral (select * from postproof.verification_attempts where verification_id = v.id offset 0) a
  where a.code_digest is not null and coalesce(v.purpose = people.purpose, v.purpose in ('signup', 'change'))
  order by place limit ${MAX_CODES_PER_GUESS}) a`;

const VERIFICATION = "lateral (select * from postproof.verifications where id = a.verification_id limit 1) v";

const takes = {
  people: recordset({
    index: int(),
    addressKey: nullable(v.addressKey),
    userKey: nullable(u.key),
    purpose: nullable(v.purpose),
  }),
};

const LOCK = statement(
  { takes, gives: { index: int("people.index"), ...located, locked: bool(triesUserLock("a.user_id")) } },
  ({ people }, columns) =>
    `select ${columns} from ${people}, ${CANDIDATES}, ${VERIFICATION} order by a.place`,
);

const READ_ATTEMPTS = statement({ takes, gives: provingAttempt }, ({ people }, columns) =>
  attemptsOfUsers(`array(select a.user_id from ${people}, ${CANDIDATES})`, columns),
);

/** Several users may have asked for one address. Each code proves the verification that sent it. */
export const byPerson: Finder<PersonConfirmation> = {
  async find(_, tx, calls) {
    const people = calls.map((call, index) => ({ index, ...personOf(call) }));
    const [rows, stored] = await Promise.all([tx.run(LOCK, { people }), tx.run(READ_ATTEMPTS, { people })]);
    const [rowsByCall, attemptsByUser] = [Map.groupBy(rows, (row) => row.index), byUser(stored)];
    const taken = new Set<string>();
    return people.map(({ index }) => {
      const targets = rowsByCall.get(index) ?? [];
      const [first] = targets;
      if (!first) return undefined;
      if (targets.some(({ locked, userId }) => !locked || taken.has(userId))) return LOCKED;
      const candidates = targets.flatMap((target) => {
        const attempts = attemptsByUser.get(target.userId) ?? [];
        const attempt = attempts.find(({ id }) => id === target.id);
        return attempt ? { target, attempts, attempt } : [];
      });
      // Something changed between the two statements.
      if (candidates.length < targets.length) return LOCKED;
      for (const { userId } of targets) taken.add(userId);
      return { target: first, candidates };
    });
  },

  mayCost: (call) => codeCharges({ app: call.caller.app, addressKey: textOfPerson(call) }),

  // A user's live codes for one purpose all went to one address, since a request for another replaces them.
  lockBudgets: lockingGuessBudgets(
    (person) => `
      select ${selected(v.addressKey).sql} from json_to_record(${person}::json) as people("addressKey" ${v.addressKey.type}, "userKey" ${u.key.type}, purpose text),
      ${CANDIDATES}, ${VERIFICATION} order by a.place limit 1`,
  ),

  isWellFormed: () => true,
};
