import { type SQL, sql } from "drizzle-orm";
import { type AnyPgColumn, customType, pgSchema, timestamp } from "drizzle-orm/pg-core";
import { DEFAULT_APP } from "../../base/caller.ts";
import { withoutApp } from "../../base/ids.ts";

export const postproof = pgSchema("postproof");

/** Text that is compared byte for byte: its indexes are quicker, and survive an upgrade of the C library. */
export const identifier = customType<{ data: string }>({ dataType: () => 'text collate "C"' });

/** Written by `correlationIn`. The builder gives it back without its app, and a statement uses `correlationAsGiven`. */
export const storedCorrelation = customType<{ data: string; driverData: string }>({
  dataType: () => 'text collate "C"',
  fromDriver: withoutApp,
});

/** 128 bits, which the code holds as 32 hexadecimal digits. `uuid` stores them in half the room of that text. */
export const digest = customType<{ data: string; driverData: string }>({
  dataType: () => "uuid",
  fromDriver: (stored) => stored.replaceAll("-", ""),
});

/**
 * What an index holds in place of text that is only ever looked up whole. Beside a time, it takes a third of the
 * room. Only a condition that names the hash can use such an index.
 */
export const hashed = (text: AnyPgColumn | string): SQL => sql`hashtextextended(${text}, 0)`;

/** An SQL condition: `column` equals `value`, by way of its `hashed` index. */
export const hashedIs = (column: string, value: string) =>
  `(hashtextextended(${column}, 0) = hashtextextended(${value}, 0) and ${column} = ${value})`;

/** The name of the app that a row belongs to. Apps live in the settings, so no table lists them. */
export const owningApp = () => identifier().notNull().default(DEFAULT_APP);

export const instant = () => timestamp({ withTimezone: true });

/** The moment of the write, not of the transaction's start, so that a user's rows sort in the order of their lock. */
export const writtenAt = () => instant().notNull().default(sql`clock_timestamp()`);

export const isOneOf = (column: AnyPgColumn, values: readonly string[]): SQL =>
  sql`${column} in (${sql.raw(values.map((value) => `'${value}'`).join(", "))})`;
