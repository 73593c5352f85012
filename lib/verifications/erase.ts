import { type Address, addressKeyOf } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { userKeyOfAddress, userKeyOfId } from "../base/ids.ts";
import { resetBudgets } from "../budgets/reset.ts";
import { o, u, v } from "../db/aliases.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { bool, columnsOf, like, listOf, pick } from "../db/fields.ts";
import { refusals } from "../db/schema/history.ts";
import { statement } from "../db/statement.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { NO_APP } from "../observability/counters.ts";
import type { Queue } from "../queue/queue.ts";
import type { Services } from "../services.ts";
import { VERIFICATIONS_WITH_ATTEMPTS } from "./attempts-of-users.ts";

/** `address` names the user of requests that gave no `user_id`. */
export type Erasure = { caller: Caller } & ({ externalId: string } | { address: Address });

const [userIds, userKeys, addressKeys] = [listOf(u.id), listOf(u.key), listOf(v.addressKey)];

const LOCK = statement(
  { takes: { userKeys }, gives: { id: u.id, userKey: u.key, locked: bool(triesUserLock("u.id")) } },
  ({ userKeys }, columns) => `select ${columns} from postproof.users u where u.key = any(${userKeys})`,
);

const READ_VERIFICATIONS = statement(
  { takes: { userIds }, gives: pick(v, "id", "addressKey", "state") },
  ({ userIds }, columns) =>
    `select ${columns} from postproof.verifications v where v.user_id = any(${userIds})`,
);

const READ_OUTBOX_IDS = statement(
  {
    takes: { userIds },
    gives: {
      id: like(o.id, "select o.id from postproof.email_outbox o where o.aggregate_id = a.id"),
      app: v.app,
    },
  },
  ({ userIds }, columns) => `
    select ${columns} from ${VERIFICATIONS_WITH_ATTEMPTS} where v.user_id = any(${userIds})`,
);

// Verifications, attempts, events and both outboxes follow by their foreign keys.
const DELETE_USERS = statement(
  { takes: { userIds }, gives: { addressKey: u.verifiedAddressKey } },
  ({ userIds }, columns) => `delete from postproof.users u where u.id = any(${userIds}) returning ${columns}`,
);

const DELETE_REFUSALS = statement(
  { takes: { userKeys }, gives: pick(columnsOf(refusals), "addressKey") },
  ({ userKeys }, columns) =>
    `delete from postproof.refusals where user_key = any(${userKeys}) returning ${columns}`,
);

// What is kept on an address that another user has too is also theirs, and stays.
const ADDRESSES_OF_NOBODY = statement(
  { takes: { addressKeys }, gives: { addressKey: like(v.addressKey, "wanted") } },
  ({ addressKeys }, columns) => `
    select ${columns} from unnest(${addressKeys}) as wanted
    where (select true from postproof.verifications v where v.address_key = wanted limit 1) is null`,
);

const DELETE_OTHER_REFUSALS = statement(
  { takes: { verificationIds: listOf(v.id), addressKeys } },
  ({ verificationIds, addressKeys }) => `
    with resends as (delete from postproof.refusals where verification_id = any(${verificationIds}))
    delete from postproof.refusals where address_key = any(${addressKeys}) and user_key is null`,
);

const DELETE_SUPPRESSIONS = statement(
  { takes: { addressKeys } },
  ({ addressKeys }) => `delete from postproof.suppressions where address_key = any(${addressKeys})`,
);

const BLANK_SUPPRESSIONS = statement(
  { takes: { addressKeys } },
  ({ addressKeys }) =>
    `update postproof.suppressions set detail = null where address_key = any(${addressKeys})`,
);

/** Deletes all that is held on each user. A send under way finds its outbox row gone, and records nothing. */
export async function eraseUsers(
  { log, counters, queue }: Services,
  tx: Transaction,
  erasures: Erasure[],
): Promise<("erased" | Locked)[]> {
  const userKeys = erasures.map((erasure) =>
    "address" in erasure
      ? userKeyOfAddress(addressKeyOf(erasure.caller.app, erasure.address))
      : userKeyOfId(erasure.caller.app, erasure.externalId),
  );
  const found = await tx.run(LOCK, { userKeys });
  const users = new Map(found.map((user) => [user.userKey, user]));
  const isFree = (userKey: string) => users.get(userKey)?.locked !== false;
  await erase(
    queue,
    tx,
    found.filter((user) => user.locked).map((user) => user.id),
    userKeys.filter(isFree),
    erasures.flatMap((erasure) =>
      "address" in erasure ? [addressKeyOf(erasure.caller.app, erasure.address)] : [],
    ),
  );

  return userKeys.map((userKey, index) => {
    if (!isFree(userKey)) return LOCKED;
    const ids = {
      app: erasures[index]?.caller.app,
      correlation_id: erasures[index]?.caller.correlationId,
      internal_user_id: users.get(userKey)?.id,
    };
    tx.afterCommit(() => {
      counters.of(ids.app ?? NO_APP).add("user.erased");
      log.info({ event: "user.erased", ...ids });
    });
    return "erased";
  });
}

async function erase(
  queue: Queue,
  tx: Transaction,
  userIds: string[],
  userKeys: string[],
  namedAddressKeys: string[],
) {
  const [begun, mails, users, refused] = await Promise.all([
    tx.run(READ_VERIFICATIONS, { userIds }),
    tx.run(READ_OUTBOX_IDS, { userIds }),
    tx.run(DELETE_USERS, { userIds }),
    tx.run(DELETE_REFUSALS, { userKeys }),
  ]);
  const verificationIds = begun.map(({ id }) => id);
  const traced = [...begun, ...users, ...refused].flatMap(({ addressKey }) => addressKey ?? []);
  const ofNobody = await tx.run(ADDRESSES_OF_NOBODY, {
    addressKeys: [...new Set([...namedAddressKeys, ...traced])],
  });
  const addressKeys = ofNobody.map(({ addressKey }) => addressKey);
  const proven = new Set(
    [...begun.filter(({ state }) => state === "verified" || state === "notice"), ...users].map(
      ({ addressKey }) => addressKey,
    ),
  );
  // Else signing up and closing the account would buy fresh mail to a stranger's address, and fresh guesses at it.
  const ownAddressKeys = addressKeys.filter(
    (addressKey) => proven.has(addressKey) || namedAddressKeys.includes(addressKey),
  );

  tx.write(DELETE_OTHER_REFUSALS, { verificationIds, addressKeys });
  tx.write(DELETE_SUPPRESSIONS, { addressKeys: ownAddressKeys });
  tx.write(BLANK_SUPPRESSIONS, { addressKeys });
  // Mail jobs go too, since each names the address's domain.
  queue.remove(tx, "mail", mails);
  await resetBudgets(tx, [...verificationIds, ...ownAddressKeys]);
}
