// The type checker runs these: each marked line must be refused.
import { a } from "./aliases.ts";
import type { Sql } from "./database.ts";
import { pick } from "./fields.ts";
import { recordset, statement } from "./statement.ts";

declare const sql: Sql;
const READ = statement(
  { takes: { rows: recordset(pick(a, "id", "reason")) }, gives: pick(a, "status") },
  () => "",
);
const [whole, short, long] = [
  [{ id: "", reason: undefined }],
  [{ id: "" }],
  [{ id: "", reason: "", seed: "" }],
] as const;

const [row] = await sql.run(READ, { rows: whole });
// @ts-expect-error a field is left out
sql.run(READ, { rows: short });
// @ts-expect-error a field would be dropped
sql.run(READ, { rows: long });
// @ts-expect-error the statement does not give it
row?.seed;
// @ts-expect-error the table has no such column
pick(a, "sead");
