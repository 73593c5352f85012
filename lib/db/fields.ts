import { type Column, getTableColumns, is, type Table } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { PgEnumColumn } from "drizzle-orm/pg-core";

/** A column or an expression in hand-written SQL, with the type of the value that the driver gives for it. */
export type Field<Value = unknown> = { sql: string; type: string; isDigest?: boolean; value?: Value };
export type Fields = Record<string, Field>;
export type ValueOf<F> = F extends Field<infer Value> ? Value : never;
export type RowOf<F extends Fields> = { [Name in keyof F]: ValueOf<F[Name]> };

/** The field as a statement gives it. PostgreSQL takes a digest as the code spells it, but would add hyphens. */
export const selected = (field: Field): Field =>
  field.isDigest ? { sql: `encode(uuid_send(${field.sql}), 'hex')`, type: "text" } : field;

/** The driver gives a `bigint` as text. */
type DriverValue<C extends Column> =
  | (C["_"]["columnType"] extends "PgBigInt53" | "PgBigInt64" ? string : C["_"]["data"])
  | (C["_"]["notNull"] extends true ? never : null);

function sqlTypeOf(column: Column) {
  const type = column.getSQLType().replace(/ collate .*/, "");
  return is(column, PgEnumColumn) ? `${column.enum.schema}.${type}` : type;
}

/** The columns of `table`, as a statement that calls it `alias` names them. */
export function columnsOf<T extends Table>(table: T, alias?: string) {
  const fields = Object.entries(getTableColumns<Table>(table)).map(([name, column]) => [
    name,
    {
      sql: `${alias ? `${alias}.` : ""}${column.keyAsName ? toSnakeCase(name) : column.name}`,
      type: sqlTypeOf(column),
      isDigest: column.columnType === "PgCustomColumn" && column.getSQLType() === "uuid",
    },
  ]);
  return Object.fromEntries(fields) as {
    [Name in keyof T["_"]["columns"]]: Field<DriverValue<T["_"]["columns"][Name]>>;
  };
}

type Values = {
  boolean: boolean;
  integer: number;
  "double precision": number;
  text: string;
  "timestamp with time zone": Date;
};

/** A value that is no column: a parameter, or the result of `sql`, which is cast so that its type is true. */
const typed =
  <Type extends keyof Values>(type: Type) =>
  (sql = ""): Field<Values[Type]> => ({ sql: `(${sql})::${type}`, type });

export const bool = typed("boolean");
export const int = typed("integer");
export const float = typed("double precision");
export const text = typed("text");
export const timestamp = typed("timestamp with time zone");

/** `sql` in place of `field`'s own column: a subquery that reads that column, for one. */
export const like = <Value>(field: Field<Value>, sql: string): Field<Value> => ({
  ...field,
  sql: `(${sql})::${field.type}`,
});

export const nullable = <Value>(field: Field<Value>): Field<Value | null> => field;

/** For a column that the statement's own condition, or a CHECK, shows to be set. */
export const present = <Value>(field: Field<Value>) => field as Field<NonNullable<Value>>;

export const listOf = <Value>(field: Field<Value>): Field<readonly Value[]> => ({
  sql: "",
  type: `${field.type}[]`,
});

type AsJson<Value> = Value extends Date ? string : Value;

/** The rows of a subquery as a list. `rest` is all from its `from` on, and `order` an `order by` clause. */
export function rowsOf<F extends Fields>(
  fields: F,
  rest: string,
  order = "",
): Field<{ [Name in keyof F]: AsJson<ValueOf<F[Name]>> }[]> {
  const pairs = Object.entries(fields).map(([name, field]) => `'${name}', ${selected(field).sql}`);
  const list = `json_agg(json_build_object(${pairs.join(", ")}) ${order})`;
  return { sql: `(select coalesce(${list}, '[]') ${rest})`, type: "json" };
}

export function pick<F extends Fields, Name extends keyof F>(fields: F, ...names: Name[]) {
  return Object.fromEntries(names.map((name) => [name, fields[name]])) as Pick<F, Name>;
}

/** For an insert: once the table gains a column, the compiler asks for it wherever a row is made. */
export function omit<F extends Fields, Name extends keyof F>(fields: F, ...names: Name[]) {
  const kept = Object.entries(fields).filter(([name]) => !names.includes(name as Name));
  return Object.fromEntries(kept) as Omit<F, Name>;
}

/** The column list of an insert, from the columns of a table without an alias. */
export const namesOf = (fields: Fields) =>
  Object.values(fields)
    .map((field) => field.sql)
    .join(", ");

/** The same fields as a recordset names them, for the insert's `select`. */
export const keysOf = (fields: Fields) =>
  Object.keys(fields)
    .map((name) => `"${name}"`)
    .join(", ");
