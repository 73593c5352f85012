import { expect, test } from "vitest";
import { systemForFile } from "../../test/support/system.ts";
import { SqlOver } from "../db/transaction.ts";
import { createKeyCheck } from "./check.ts";
import { createKey, listKeys, revokeKey } from "./keys.ts";

const { db } = (await systemForFile({}, { worker: false })).runtime;

test("busy keys share one look, which finds that one of them is revoked", async () => {
  const names = ["a", "b", "c"];
  const keys = await Promise.all(names.map((name) => createKey(db, name)));
  const sizesOfLooks = [];
  const check = createKeyCheck(
    new SqlOver(async ({ text, values }) => {
      if (text.startsWith("select")) sizesOfLooks.push(values.length);
      return { rows: (await db.query(text, values)).map(Object.values) };
    }),
  );
  const found = async () => (await Promise.all(keys.map(check))).map((key) => key?.name);
  expect(await found()).toEqual(names);
  await expect.poll(() => found().then(() => sizesOfLooks)).toContain(keys.length);

  await revokeKey(db, (await listKeys(db)).find(({ name }) => name === "b").id);
  await expect.poll(found).toEqual(["a", undefined, "c"]);
});
