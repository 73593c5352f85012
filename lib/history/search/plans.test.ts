import { expect, test } from "vitest";
import { rowsRead } from "../../../test/support/rows-read.ts";
import { seed } from "../../../test/support/seed.ts";
import { systemForFile } from "../../../test/support/system.ts";
import { readAttempts } from "../read-attempts.ts";
import { findPage } from "./find.ts";
import { findRefusals } from "./refusals.ts";

const system = await systemForFile({}, { worker: false });
const { db, settings } = system.runtime;
await seed(system, 3000, 1);
// As after a first burst, which autovacuum has not seen yet.
await system.sql(`delete from pg_statistic
  where starelid in (select oid from pg_class where relnamespace = 'postproof'::regnamespace)`);

const [attempt] = await system.sql(`
  select a.*, o.id as message_id, replace(u.key::text, '-', '') as user_key, replace(v.address_key::text, '-', '') as address_key
  from postproof.verification_attempts a
  join postproof.email_outbox o on o.aggregate_id = a.id
  join postproof.verifications v on v.id = a.verification_id
  join postproof.users u on u.id = a.user_id
  order by a.id offset 1500 limit 1`);

test.each([
  ["request ID", attempt.request_id],
  ["link", attempt.token_digest],
  ["attempt ID", attempt.id],
  ["verification ID", attempt.verification_id],
  ["Message-ID", attempt.message_id],
  ["provider's message ID", attempt.provider_message_id],
  ["user ID", attempt.user_key],
  ["address", attempt.address_key],
  ["user's row", String(attempt.user_id)],
  ["same address", attempt.id],
  ["same user", attempt.id],
  ["same verification", attempt.id],
])("without statistics, a search by %s reads only its own rows", async (kind, value) => {
  const [apps, terms] = [["default"], [{ kind, value }]];
  for (const order of ["oldest first", "newest first"]) {
    await db.transaction(async (tx) => {
      const before = await rowsRead(tx);
      const { ids } = await findPage(tx, { apps, terms, order, size: 100 });
      await findRefusals(tx, settings, apps, terms, 100);
      expect(await readAttempts(tx, settings, apps, ids)).toMatchObject([{ id: attempt.id }]);
      expect((await rowsRead(tx)) - before).toBeLessThan(200);
    });
  }
});
