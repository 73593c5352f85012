import type { Transaction } from "./database.ts";
import { bool, text } from "./fields.ts";
import { statement } from "./statement.ts";

const TRY_LOCK = statement(
  {
    takes: { name: text() },
    gives: { isOurs: bool("pg_try_advisory_xact_lock(hashtextextended(name, 0))") },
  },
  ({ name }, columns) => `select ${columns} from (select ${name} as name) wanted`,
);

/** Takes the lock of this name until the transaction ends. False, at once, if another transaction holds it. */
export async function tryLock(tx: Transaction, name: string): Promise<boolean> {
  const [lock] = await tx.run(TRY_LOCK, { name });
  return lock?.isOurs ?? false;
}
