import { type Field, type Fields, type RowOf, selected, type ValueOf } from "./fields.ts";

// The hot path's SQL is written by hand, since it works on sets and drizzle's builder would cost more than its work.
// Its parameters and results take their names and types from the schema, and a test has PostgreSQL check each text.

/** A parameter that holds many rows. In the SQL it is a table, under the parameter's name. */
type Recordset<F extends Fields = Fields> = { fields: F };
export const recordset = <F extends Fields>(fields: F): Recordset<F> => ({ fields });

type Inputs = Record<string, Field | Recordset>;
type Given<Value> = null extends Value ? Value | undefined : Value;

/** A row for a recordset. Every field must be named, even where it has no value. */
export type NewRow<F extends Fields> = { [Name in keyof F]: Given<ValueOf<F[Name]>> };

type Arguments<P extends Inputs> = {
  [Name in keyof P]: P[Name] extends Recordset<infer F> ? readonly NewRow<F>[] : Given<ValueOf<P[Name]>>;
};

/** PostgreSQL would silently drop a field of a row that its recordset lacks, so the compiler refuses one. */
type Exactly<P extends Inputs, A> = {
  [Name in keyof A]: Name extends keyof P
    ? P[Name] extends Recordset<infer F>
      ? A[Name] extends readonly (infer Row)[]
        ? readonly (Row & Record<Exclude<keyof Row, keyof F>, never>)[]
        : never
      : unknown
    : never;
};

export type Statement<P extends Inputs = Inputs, R extends Fields = Fields> = {
  text: string;
  takes: P;
  gives: R;
};

/** The row that a statement gives. */
export type ResultOf<S extends Statement> = RowOf<S["gives"]>;

export type RunStatement = <P extends Inputs, R extends Fields, A extends Arguments<P>>(
  statement: Statement<P, R>,
  values: A & Exactly<P, A>,
) => Promise<RowOf<R>[]>;

export type Write = <P extends Inputs, A extends Arguments<P>>(
  statement: Statement<P>,
  values: A & Exactly<P, A>,
) => void;

/** Every statement that the loaded modules have declared. */
export const statements: Statement[] = [];

function placeholder(name: string, parameter: Field | Recordset, position: number) {
  if (!("fields" in parameter)) return `$${position}::${parameter.type}`;
  const columns = Object.entries(parameter.fields).map(([column, { type }]) => `"${column}" ${type}`);
  return `json_to_recordset($${position}) as ${name}(${columns.join(", ")})`;
}

/** Declares a statement, at the top of a module. `sql` is given its parameters, and the list that it must select. */
export function statement<P extends Inputs = Record<never, never>, R extends Fields = Record<never, never>>(
  { takes = {} as P, gives = {} as R }: { takes?: P; gives?: R },
  sql: (parameters: Record<keyof P, string>, columns: string) => string,
): Statement<P, R> {
  const parameters = Object.entries(takes).map(([name, one], index) => [
    name,
    placeholder(name, one, index + 1),
  ]);
  const columns = Object.entries(gives).map(([name, field]) => `${selected(field).sql} as "${name}"`);
  const declared = { text: sql(Object.fromEntries(parameters), columns.join(", ")), takes, gives };
  statements.push(declared);
  return declared;
}

/** The values in the order of their placeholders. */
export const valuesOf = ({ takes }: Statement, values: Record<string, unknown>) =>
  Object.entries(takes).map(([name, parameter]) =>
    "fields" in parameter ? JSON.stringify(values[name]) : values[name],
  );
