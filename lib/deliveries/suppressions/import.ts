import type { Transaction } from "../../db/database.ts";
import { columnsOf, int, pick, type RowOf } from "../../db/fields.ts";
import { suppressions } from "../../db/schema/providers.ts";
import { recordset, statement } from "../../db/statement.ts";

const s = columnsOf(suppressions);
const listedAddress = { ...pick(s, "addressKey", "reason"), days: int() };
const listed = recordset(listedAddress);

/** An address from another system's list. */
export type ListedAddress = RowOf<typeof listedAddress>;

const ENDS = "now() + days * interval '24 hours'";

// With a day's slack, so that running an import again changes nothing.
const COVERED = statement(
  { takes: { listed }, gives: { addressKey: { ...s.addressKey, sql: '"addressKey"' }, days: int("days") } },
  ({ listed }, columns) => `
    select ${columns} from ${listed}
    where (select expires_at from postproof.suppressions where address_key = "addressKey") > ${ENDS} - interval '24 hours'`,
);

const SUPPRESS = statement(
  { takes: { listed } },
  ({ listed }) => `
    insert into postproof.suppressions as s (address_key, reason, expires_at)
    select distinct on ("addressKey") "addressKey", reason, ${ENDS} from ${listed} order by "addressKey", days desc
    on conflict (address_key) do update set reason = excluded.reason, detail = null, attempt_id = null,
      created_at = excluded.created_at, expires_at = excluded.expires_at
    where excluded.expires_at > s.expires_at`,
);

/** Stops mail to each address, and says of each whether that is new. Of two suppressions, the one that ends later stands. */
export async function suppressListed(
  tx: Transaction,
  all: ListedAddress[],
  { dryRun = false },
): Promise<boolean[]> {
  const nameOf = ({ addressKey, days }: Omit<ListedAddress, "reason">) => `${addressKey} ${days}`;
  const covered = new Set((await tx.run(COVERED, { listed: all })).map(nameOf));
  const isNew = (one: ListedAddress) => !covered.has(nameOf(one));
  if (!dryRun) tx.write(SUPPRESS, { listed: all.filter(isNew) });
  return all.map(isNew);
}
