import { Socket } from "node:net";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createDatabase } from "../../test/support/database.ts";
import { openDatabase } from "./database.ts";
import { statement } from "./statement.ts";

const { url, drop } = await createDatabase({ empty: true });
const log = { error: vi.fn() };
const db = openDatabase(`${url}?options=-c%20synchronous_commit%3Doff`, log);
afterAll(() => db.close().then(drop));
await db.query("create table numbers (n int constraint positive check (n > 0))");

test.each([
  ["last", () => {}],
  ["followed by a query", (tx) => tx.query("select 1")],
])("a failed write that is %s fails the transaction with its own cause", async (_, goOn) => {
  const committed = vi.fn();
  const transaction = db.transaction(async (tx) => {
    tx.afterCommit(committed);
    for (const n of [1, -1, 2]) tx.query("insert into numbers values ($1)", [n]).catch(() => {});
    await goOn(tx);
  });
  await expect(transaction).rejects.toThrow("SQLSTATE 23514 on positive");
  expect(await db.query("select from numbers")).toEqual([]);
  expect(committed).not.toHaveBeenCalled();
});

test("a write after the transaction's end is refused", async () => {
  const ended = await db.transaction(async (tx) => tx);
  expect(() =>
    ended.write(
      statement({}, () => "insert into numbers values (1)"),
      {},
    ),
  ).toThrow("after its transaction ended");
});

test("a commit is durable even where the database's default is not, and the default stays", async () => {
  const show = "select current_setting('synchronous_commit') as value";
  expect(await db.transaction((tx) => tx.query(show))).toEqual([{ value: "on" }]);
  expect(await db.query(show)).toEqual([{ value: "on" }]);
  const unset = "select reset_val as value from pg_settings where name = 'synchronous_commit'";
  expect(await db.query(unset)).toEqual([{ value: "off" }]);
});

test("an action that throws after the commit is logged, and neither fails the caller nor skips the next", async () => {
  const next = vi.fn();
  const result = await db.transaction(async (tx) => {
    tx.afterCommit(() => {
      throw new Error("at once");
    });
    tx.afterCommit(() => Promise.reject(new Error("later")));
    tx.afterCommit(next);
    return "committed";
  });
  expect(result).toBe("committed");
  expect(next).toHaveBeenCalledOnce();
  await expect
    .poll(() => log.error.mock.calls.map(([{ error }]) => error.message))
    .toEqual(["at once", "later"]);
});

test("only a transaction by key narrows the planner", async () => {
  const changed = (tx) =>
    tx.query("select name from pg_settings where source = 'session' and name ~ '^(enable|plan)_'");
  expect(await db.transaction(changed)).toHaveLength(5);
  expect(await db.ordinaryTransaction(changed)).toEqual([]);
});

test("BEGIN leaves with the first statements, and COMMIT with the last writes", async () => {
  await db.isPooled();
  const writes = [vi.spyOn(Socket.prototype, "_write"), vi.spyOn(Socket.prototype, "_writev")];
  onTestFinished(() => void vi.restoreAllMocks());
  await db.transaction(async (tx) => {
    await Promise.all([tx.query("select 1"), tx.query("select 2")]);
    tx.query("select 3").catch(() => {});
    await Promise.resolve();
    tx.query("select 4").catch(() => {});
  });
  expect(writes.flatMap((write) => write.mock.calls)).toHaveLength(2);
});
