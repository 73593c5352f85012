import { afterAll, expect, test, vi } from "vitest";
import { createDatabase } from "../../test/support/database.ts";
import { openDatabase } from "./database.ts";

const { url, drop } = await createDatabase({ empty: true });
const db = openDatabase(`${url}?options=-c%20synchronous_commit%3Doff`);
afterAll(() => db.close().then(drop));
await db.query("create table numbers (n int constraint positive check (n > 0))");

test.each([
  ["last", () => {}],
  ["followed by a query", (tx) => tx.query("select 1")],
])("a failed write that is %s fails the transaction with its own cause", async (_, goOn) => {
  const committed = vi.fn();
  const transaction = db.transaction(async (tx) => {
    tx.afterCommit(committed);
    for (const n of [1, -1, 2]) tx.write("insert into numbers values ($1)", [n]);
    await goOn(tx);
  });
  await expect(transaction).rejects.toThrow("SQLSTATE 23514 on positive");
  expect(await db.query("select from numbers")).toEqual([]);
  expect(committed).not.toHaveBeenCalled();
});

test("a write after the transaction's end is refused", async () => {
  const ended = await db.transaction(async (tx) => tx);
  expect(() => ended.write("insert into numbers values (1)")).toThrow("after its transaction ended");
});

test("a commit is durable even where the database's default is not, and the default stays", async () => {
  const show = "select current_setting('synchronous_commit') as value";
  expect(await db.transaction((tx) => tx.query(show))).toEqual([{ value: "on" }]);
  expect(await db.query(show)).toEqual([{ value: "off" }]);
});
