import { expect, test } from "vitest";
import { rowsRead } from "../../test/support/rows-read.ts";
import { systemForFile } from "../../test/support/system.ts";
import { auditOnce } from "./audit.ts";
import { readAudit } from "./read-audit.ts";

const system = await systemForFile({}, { worker: false });

// An entry a minute. Half are the first ones, by a person who has since left.
await system.sql(`insert into postproof.audit_log (at, actor, action)
  select timestamptz '2027-01-01Z' + n * interval '1 minute', case when n < 10000 then 'old' else 'new' end, 'search'
  from generate_series(0, 19999) n`);
await system.sql("analyze postproof.audit_log");

test.each([
  [{ until: "2027-01-05T00:00:00Z" }, "2027-01-04T23:59:00.000Z"],
  [{ from: "2027-01-02T00:00:00Z", until: "2027-01-06T00:00:00Z" }, "2027-01-05T23:59:00.000Z"],
  [{ person: "old" }, "2027-01-07T22:39:00.000Z"],
  [{ person: "old", until: "2027-01-05T00:00:00Z" }, "2027-01-04T23:59:00.000Z"],
])("the filter %o reads little more than its page", (input, newest) =>
  system.runtime.db.ordinaryTransaction(async (tx) => {
    const before = await rowsRead(tx);
    const { entries } = await readAudit(tx, null, input);
    expect([entries.length, entries[0].at]).toEqual([50, newest]);
    expect((await rowsRead(tx)) - before).toBeLessThan(200);
  }),
);

test("the same read is recorded once, however many race", async () => {
  const entry = { actor: "racer@staff.test", action: "staff.sign_in_failed", detail: "not on the staff" };
  await Promise.all(Array.from({ length: 20 }, () => auditOnce(system.runtime.db, entry)));
  expect(await system.sql("select from postproof.audit_log where actor = 'racer@staff.test'")).toHaveLength(
    1,
  );
});
