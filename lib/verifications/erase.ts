import type { Address } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { userKeyOfAddress, userKeyOfId } from "../base/ids.ts";
import { resetBudgets } from "../budgets/reset.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { triesUserLock } from "../db/user-locks.ts";
import type { Services } from "../services.ts";

/** `address` names the user of requests that gave no `user_id`. */
export type Erasure = { caller: Caller } & ({ externalId: string } | { address: Address });

/**
 * Deletes all that is held on each user. Jobs hold an attempt's ID alone, and are dropped when they come due;
 * a send under way finds its outbox row gone, and records nothing.
 */
export async function eraseUsers(
  { log, counters }: Services,
  tx: Transaction,
  erasures: Erasure[],
): Promise<("erased" | Locked)[]> {
  const keys = erasures.map((erasure) =>
    "address" in erasure ? userKeyOfAddress(erasure.address.key) : userKeyOfId(erasure.externalId),
  );
  const found = await tx.query<{ id: string; key: string; locked: boolean }>(
    `select u.id, u.key, ${triesUserLock("u.id")} as locked from postproof.users u where u.key = any($1)`,
    [keys],
  );
  const users = new Map(found.map((user) => [user.key, user]));
  const isFree = (key: string) => users.get(key)?.locked !== false;
  await erase(
    tx,
    found.filter((user) => user.locked).map((user) => user.id),
    keys.filter(isFree),
    erasures.flatMap((erasure) => ("address" in erasure ? [erasure.address.key] : [])),
  );

  return keys.map((key, index) => {
    if (!isFree(key)) return LOCKED;
    const ids = {
      correlation_id: erasures[index]?.caller.correlationId,
      internal_user_id: users.get(key)?.id,
    };
    tx.afterCommit(() => {
      counters.add("user.erased");
      log.info({ event: "user.erased", ...ids });
    });
    return "erased";
  });
}

type Trace = { verificationId: string | null; addressKey: string | null; proven: boolean };

async function erase(tx: Transaction, userIds: string[], userKeys: string[], namedAddressKeys: string[]) {
  const traces = await Promise.all([
    tx.query<Trace>(
      `select id as "verificationId", address_key as "addressKey", state = 'verified' as proven
       from postproof.verifications where user_id = any($1)`,
      [userIds],
    ),
    // Verifications, attempts, events and both outboxes follow by their foreign keys.
    tx.query<Trace>(
      `delete from postproof.users where id = any($1) returning verified_address_key as "addressKey", true as proven`,
      [userIds],
    ),
    tx.query<Trace>(
      `delete from postproof.refusals where user_key = any($1) returning address_key as "addressKey", false as proven`,
      [userKeys],
    ),
  ]).then((results) => results.flat());
  const verificationIds = traces.flatMap((trace) => trace.verificationId ?? []);
  const addressKeys = await addressesOfNobody(tx, [
    ...namedAddressKeys,
    ...traces.flatMap((trace) => trace.addressKey ?? []),
  ]);
  const proven = new Set(traces.filter((trace) => trace.proven).map((trace) => trace.addressKey));
  // Else signing up and closing the account would buy fresh mail to a stranger's address, and fresh guesses at it.
  const ownKeys = addressKeys.filter((key) => proven.has(key) || namedAddressKeys.includes(key));

  await Promise.all([
    tx.query("delete from postproof.refusals where verification_id = any($1)", [verificationIds]),
    tx.query("delete from postproof.refusals where address_key = any($1) and user_key is null", [
      addressKeys,
    ]),
    tx.query("delete from postproof.suppressions where address_key = any($1)", [ownKeys]),
    tx.query("update postproof.suppressions set detail = null where address_key = any($1)", [addressKeys]),
    resetBudgets(tx, [...verificationIds, ...ownKeys]),
  ]);
}

/** What is kept on an address that another user has too is also theirs, and stays. */
async function addressesOfNobody(tx: Transaction, addressKeys: string[]): Promise<string[]> {
  const rows = await tx.query<{ key: string }>(
    `select key from unnest($1::text[]) as wanted(key)
     where (select true from postproof.verifications v where v.address_key = wanted.key limit 1) is null`,
    [[...new Set(addressKeys)]],
  );
  return rows.map((row) => row.key);
}
