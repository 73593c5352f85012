import type { Caller } from "../base/caller.ts";
import { correlationIn } from "../base/ids.ts";
import { a, u } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { int, like, pick, present, rowsOf } from "../db/fields.ts";
import { orRollBack } from "../db/set-transaction.ts";
import { recordset, statement } from "../db/statement.ts";
import { IS_USABLE } from "./attempts-of-users.ts";
import type { Candidate } from "./candidates.ts";

export type Spent = Candidate & { by: "link" | "code"; caller: Caller };
export type Proof = { externalId: string | null; verifiedAt: Date };

const proof = {
  id: like(a.id, "id"),
  externalId: like(u.externalId, "select u.external_id from postproof.users u where u.id = proven.user_id"),
  verifiedAt: present(like(u.verifiedAt, "closed_at")),
};

const CONSUME = statement(
  {
    takes: {
      spent: recordset(pick(a, "id", "verificationId", "confirmedBy", "confirmedCorrelationId")),
      count: int(),
    },
    gives: { proofs: rowsOf(proof, "from proven") },
  },
  ({ spent, count }, columns) => `
    with consumed as (
      update postproof.verification_attempts a
      set status = 'confirmed', confirmed_at = clock_timestamp(), seed = null, reason = null,
        confirmed_by = "confirmedBy", confirmed_correlation_id = nullif("confirmedCorrelationId", a.correlation_id)
      from ${spent} where a.id = spent.id and ${IS_USABLE}
      returning a.id, "verificationId" as verification_id, a.confirmed_at
    ), proven as (
      update postproof.verifications v set state = 'verified', closed_at = consumed.confirmed_at
      from consumed where v.id = consumed.verification_id
      returning consumed.id, v.user_id, v.purpose, v.email, v.address_key, v.closed_at
    ), marked as (
      update postproof.users u
      set verified_email = proven.email, verified_address_key = proven.address_key, verified_at = proven.closed_at
      from proven where u.id = proven.user_id and proven.purpose <> 'reverify'
    )
    select ${columns} where ${orRollBack(`(select count(*) from proven) = ${count}`)}`,
);

/**
 * The one write that proves an address. It is given attempts that were usable when their users were locked, and
 * rolls the transaction back if one has expired since. So what follows from a success need not wait for its answer.
 */
export async function consume(tx: Transaction, spent: Spent[]): Promise<Map<string, Proof>> {
  if (spent.length === 0) return new Map();
  const rows = await tx.run(CONSUME, {
    spent: spent.map(({ attempt, target, by, caller }) => ({
      id: attempt.id,
      verificationId: target.verificationId,
      confirmedBy: by,
      confirmedCorrelationId: correlationIn(attempt.app, caller.correlationId),
    })),
    count: spent.length,
  });
  const proofs = rows.flatMap((row) => row.proofs);
  return new Map(
    proofs.map(({ id, externalId, verifiedAt }) => [id, { externalId, verifiedAt: new Date(verifiedAt) }]),
  );
}
