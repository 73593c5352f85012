import { hash, randomFillSync } from "node:crypto";
import { v7 } from "uuid";
import { DEFAULT_APP } from "./caller.ts";

// One system call fills the pool for some hundred IDs.
const pool = Buffer.alloc(4096);
let used = pool.length;

/** Where the next unused random bytes start in the pool. */
function draw(bytes: number): number {
  if (used + bytes > pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  used += bytes;
  return used - bytes;
}

export const randomHex = (bytes: number): string => pool.toString("hex", draw(bytes), used);

/** A row's ID. These rise with time, so that new rows land at the end of an index. */
export const newRowId = (msecs?: number): string => v7({ random: pool.subarray(draw(16), used), msecs });

/** The time in milliseconds that an ID begins with, where it begins as a row's ID does. */
export const timeInId = (id: string): number | undefined =>
  /^[0-9a-f]{8}-[0-9a-f]{4}/.test(id) ? Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16) : undefined;

/**
 * An attempt's ID takes the time of its correlation ID, where that is a fresh version 7 UUID as ours are. The primary
 * key then also serves a search by correlation ID.
 */
export function newAttemptId(correlationId: string): string {
  const time = timeInId(correlationId);
  return newRowId(time && Math.abs(Date.now() - time) < 1000 ? time : undefined);
}

/** The source of a pattern for a UUID in lower case. */
export const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/**
 * A request ID begins with eight digits of its token's digest, so that one index finds the attempt by either. Nobody can
 * predict them without the secret, and they are all that `shortenRequestId` shows.
 */
export const newRequestId = (tokenDigest: string) => `req_${tokenDigest.slice(0, 8)}${randomHex(12)}`;

/** A request ID in its stored spelling, or nothing where the text cannot be one. */
export function parseRequestId(typed: string): string | undefined {
  const text = typed.trim().toLowerCase();
  return /^req_[0-9a-f]{32}$/.test(text) ? text : undefined;
}

/** Enough to recognise a request ID, and too little to use it. */
export const shortenRequestId = (requestId: string) => `${requestId.slice(0, 12)}…`;

export const CORRELATION_ID = /^[A-Za-z0-9._:-]{1,128}$/;

export const correlationIdFrom = (given: unknown): string =>
  typeof given === "string" && CORRELATION_ID.test(given) ? given : newRowId();

/** As attempts and events store it, so that a search by one app reads no other's rows. No ID holds a slash itself. */
export const correlationIn = (app: string, id: string) => (app === DEFAULT_APP ? id : `${app}/${id}`);

/** A stored one as the caller gave it. */
export const withoutApp = (stored: string) => stored.slice(stored.indexOf("/") + 1);

/** The same in SQL. */
export const correlationAsGiven = (stored: string) => `split_part(${stored}, '/', -1)`;

/** A short, fixed-length stand-in for text that is only ever compared. */
export const digestOf = (text: string) => hash("sha256", text).slice(0, 32);

/**
 * Every digest that a look-up starts from is made from its app, so no query by one can reach another app's rows.
 * Those of `default` are the ones that were stored before there were apps.
 */
export const digestIn = (app: string, digest: string) =>
  app === DEFAULT_APP ? digest : digestOf(`app:${app}:${digest}`);

/** The two kinds of user never share a key, even where a `user_id` is an address. */
export const userKeyOfId = (app: string, externalId: string) =>
  digestIn(app, digestOf(`user_id:${externalId}`));
export const userKeyOfAddress = (addressKey: string) => digestOf(`address:${addressKey}`);
