import { type Caller, isPublic } from "../base/caller.ts";
import { parseRequestId } from "../base/ids.ts";
import type { Settings } from "../config/settings.ts";
import { a, v } from "../db/aliases.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { bool, type Fields, int, nullable, omit, type RowOf } from "../db/fields.ts";
import { attemptOfToken, bitsOfRequestId } from "../db/schema/verifications.ts";
import { type NewRow, recordset, statement } from "../db/statement.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { attemptRef } from "../events/record.ts";
import { attemptsOfUsers, byUser, type StoredAttempt, storedAttempt } from "./attempts-of-users.ts";
import { parseToken, tokenDigest } from "./proofs.ts";
import { askedPurpose, WAS_ASKED_FOR } from "./purposes.ts";

/** What a caller holds, as typed. It finds its own app for a public caller, and is unknown to another app's key. */
export type Handle = { caller: Caller } & ({ token: string } | { requestId: string });

export const textOfHandle = (handle: Handle) => ("token" in handle ? handle.token : handle.requestId);

export const located = {
  ...omit(v, "id", "state", "maskedNewEmail", "createdAt", "closedAt"),
  ...attemptRef,
  purpose: askedPurpose,
  requestId: a.requestId,
  verificationId: v.id,
};

/** The attempt that a handle names, with the facts of its verification that never change. */
export type Located = RowOf<typeof located>;

const handleFields = {
  index: int(),
  app: nullable(v.app),
  requestId: nullable(a.requestId),
  tokenDigest: nullable(a.tokenDigest),
};
const takes = { handles: recordset(handleFields) };

/** A token gives a row for each secret. What cannot be a handle gives none. */
export function handleRows(settings: Settings, handles: Handle[]) {
  return handles.flatMap((handle, index): NewRow<typeof handleFields>[] => {
    const app = isPublic(handle.caller) ? undefined : handle.caller.app;
    if ("requestId" in handle) {
      const requestId = parseRequestId(handle.requestId);
      return requestId ? [{ index, app, requestId, tokenDigest: undefined }] : [];
    }
    const token = parseToken(handle.token);
    return token
      ? settings.POSTPROOF_SECRET.map((secret) => ({
          index,
          app,
          requestId: undefined,
          tokenDigest: tokenDigest(secret, token),
        }))
      : [];
  });
}

const ATTEMPT_OF_HANDLE = `lateral (
  ${attemptOfToken('handles."tokenDigest"')}
  union all
  select * from postproof.verification_attempts
  where ${bitsOfRequestId("request_id")} = ${bitsOfRequestId('handles."requestId"')}
  limit 1) a`;

/** Declares a statement that finds each handle's attempt `a` and verification `v`, and reads `more` of them too. */
export const locating = <More extends Fields>(more: More) =>
  statement(
    { takes, gives: { index: int("handles.index"), ...located, ...more } },
    ({ handles }, columns) => `
      select ${columns} from ${handles}, ${ATTEMPT_OF_HANDLE},
      lateral (select * from postproof.verifications where id = a.verification_id limit 1) v
      where (handles.app is null or handles.app = v.app) and ${WAS_ASKED_FOR}`,
  );

/** The rows of such a statement, each in the place of its handle. An app that this process does not know has none. */
export function inPlaceOf<Row extends { index: number; app: string }>(
  settings: Settings,
  handles: Handle[],
  rows: Row[],
) {
  const byIndex = new Map(rows.filter((row) => settings.apps.has(row.app)).map((row) => [row.index, row]));
  return handles.map((_, index) => byIndex.get(index));
}

const LOCK = locating({ locked: bool(triesUserLock("a.user_id")) });

/** A handle's attempt, and all the attempts of its user, who is locked. */
export type Held<Attempt = StoredAttempt> = { target: Located; attempts: Attempt[] };

/**
 * Declares the function that finds and locks each handle's user, and reads `fields` of their attempts, in one round trip.
 * Of several handles of one user, only the first gets its turn in a set.
 */
export function lockingWith<F extends typeof storedAttempt>(fields: F) {
  const READ_ATTEMPTS = statement({ takes, gives: fields }, ({ handles }, columns) =>
    attemptsOfUsers(`array(select a.user_id from ${handles}, ${ATTEMPT_OF_HANDLE})`, columns),
  );
  type Attempt = RowOf<F> & StoredAttempt;

  return async (
    settings: Settings,
    tx: Transaction,
    handles: Handle[],
  ): Promise<(Held<Attempt> | Locked | undefined)[]> => {
    const values = { handles: handleRows(settings, handles) };
    if (values.handles.length === 0) return handles.map(() => undefined);
    const [targets, stored] = await Promise.all([tx.run(LOCK, values), tx.run(READ_ATTEMPTS, values)]);
    const attemptsByUser = byUser(stored as Attempt[]);
    const taken = new Set<string>();
    return inPlaceOf(settings, handles, targets).map((target) => {
      if (!target) return undefined;
      if (!target.locked || taken.has(target.userId)) return LOCKED;
      taken.add(target.userId);
      // It may have been purged just before the lock was taken.
      const attempts = attemptsByUser.get(target.userId);
      return attempts?.some(({ id }) => id === target.id) ? { target, attempts } : undefined;
    });
  };
}

export const locateAndLock = lockingWith(storedAttempt);

/** The attempts of the handle's own verification. */
export const siblingsOf = <Attempt extends StoredAttempt>({ target, attempts }: Held<Attempt>) =>
  attempts.filter((attempt) => attempt.verificationId === target.verificationId);
