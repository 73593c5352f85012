import { globSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase } from "../../test/support/database.ts";
import { a } from "./aliases.ts";
import { selected } from "./fields.ts";
import { statement, statements } from "./statement.ts";

async function connect() {
  const database = await createDatabase();
  const client = new pg.Client(database.url);
  await client.connect();
  onTestFinished(() => client.end().then(database.drop));
  return client;
}

/** Runs it with no values, which is enough for PostgreSQL to resolve each name and type. */
async function faultOf(client, { text, takes, gives }) {
  await client.query("begin");
  try {
    const { fields } = await client.query(
      text,
      Object.keys(takes).map(() => null),
    );
    const declared = await client.query("select unnest($1::regtype[])::oid as id", [
      Object.values(gives).map((field) => selected(field).type),
    ]);
    const found = fields.map(({ name, dataTypeID }) => `${name} ${dataTypeID}`);
    const wanted = Object.keys(gives).map((name, index) => `${name} ${declared.rows[index].id}`);
    return found.join() === wanted.join() ? undefined : `gives ${found}, not ${wanted}`;
  } catch (error) {
    // A constraint is looked at only once all the names are known.
    return error.code.startsWith("23") ? undefined : error.message;
  } finally {
    await client.query("rollback");
  }
}

test("PostgreSQL takes every hand-written statement, and gives the columns that it declares", async () => {
  const files = globSync("{lib,cli,worker,server}/**/*.ts", { exclude: ["**/*.test*.ts"] }).filter((file) =>
    readFileSync(file, "utf8").includes('statement.ts"'),
  );
  for (const file of files) await import(resolve(file));
  expect(statements).not.toEqual([]);

  const client = await connect();
  const faults = [];
  for (const one of statements) faults.push({ fault: await faultOf(client, one), text: one.text });
  expect(faults.filter(({ fault }) => fault)).toEqual([]);
});

test.each([
  [
    "a wrong column",
    (columns) => `select ${columns} from postproof.verification_attempts a where a.sead is null`,
  ],
  ["a missing result", () => "select from postproof.verification_attempts a"],
  ["another type", () => "select a.reason as id from postproof.verification_attempts a"],
])("that check finds %s", async (_, sql) => {
  const wrong = statement({ gives: { id: a.id } }, (_parameters, columns) => sql(columns));
  expect(await faultOf(await connect(), wrong)).toEqual(expect.any(String));
});
