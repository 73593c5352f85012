import { type Address, parseAddress } from "../base/address.ts";
import type { Sql, Transaction } from "../db/database.ts";
import type { RequestCall, Reverification, VerificationRequest } from "./calls.ts";
import { readUsers } from "./read-users.ts";

export type NotReverifiable = { outcome: "no_proven_address" } | { outcome: "not_the_proven_address" };

/** The user's address changed while the request was on its way. Nothing was stored, and it is made again. */
export type AddressChanged = { outcome: "address_changed" };

export const isReverification = <Call extends RequestCall>(call: Call): call is Call & Reverification =>
  call.purpose === "reverify" && call.externalId !== undefined;

/**
 * Where each call's mail goes: to the proven address, as it was spelt then. This takes a round trip of its own,
 * since a request's first one already writes the address and charges its budgets.
 */
export async function findProvenAddresses(
  sql: Sql,
  calls: Reverification[],
): Promise<(Address | NotReverifiable)[]> {
  const users = await readUsers(sql, calls);
  return calls.map(({ address }, index) => {
    const proven = parseAddress(users[index]?.email ?? "");
    if ("fault" in proven) return { outcome: "no_proven_address" };
    return address && address.identity !== proven.identity ? { outcome: "not_the_proven_address" } : proven;
  });
}

/** The `reverify` requests whose address is no longer the proven one. It must follow the statement that locks their users. */
export async function findOutdated(
  tx: Transaction,
  requests: VerificationRequest[],
): Promise<Set<RequestCall>> {
  const calls = requests.filter(isReverification);
  const found = calls.length > 0 ? await findProvenAddresses(tx, calls) : [];
  return new Set(calls.filter((_, index) => "outcome" in (found[index] ?? {})));
}
