import { parseRequestId } from "../base/ids.ts";
import type { Settings } from "../config/settings.ts";
import type { Method } from "../contract/states.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Sql, Transaction } from "../db/database.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { ATTEMPT_REF_COLUMNS, type AttemptRef } from "../events/record.ts";
import { parseToken, tokenDigest } from "./proofs.ts";

/** What a caller holds, as typed. */
export type Handle = { token: string } | { requestId: string };

export const keyOfHandle = (handle: Handle) => ("token" in handle ? handle.token : handle.requestId);

/** The attempt that a handle names, with the facts of its verification that never change. */
export type Located = AttemptRef & {
  requestId: string;
  verificationId: string;
  email: string;
  addressKey: string;
  method: Method;
  lifetimeSeconds: number;
  begunWithKey: boolean;
  locale: string | null;
  redirectUrl: string | null;
  metadata: Record<string, unknown> | null;
};

const LOCATED_COLUMNS = `${ATTEMPT_REF_COLUMNS}, a.request_id as "requestId", v.id as "verificationId", v.email,
  v.address_key as "addressKey", v.method, v.lifetime_seconds as "lifetimeSeconds",
  v.begun_with_key as "begunWithKey", v.locale, v.redirect_url as "redirectUrl", v.metadata`;

/** Finds each handle's attempt `a` and verification `v`, and reads `moreColumns` of them too. */
export async function locate<More>(
  settings: Settings,
  sql: Sql,
  handles: Handle[],
  moreColumns: string,
): Promise<((Located & More) | undefined)[]> {
  const wanted = handles.flatMap((handle, index): object[] => {
    if ("requestId" in handle) return [{ index, request: parseRequestId(handle.requestId) }];
    const token = parseToken(handle.token);
    return token
      ? settings.POSTPROOF_SECRET.map((secret) => ({ index, digest: tokenDigest(secret, token) }))
      : [];
  });
  const found = new Array<(Located & More) | undefined>(handles.length).fill(undefined);
  if (wanted.length === 0) return found;
  const rows = await sql.query<Located & More & { index: number }>(
    `select h.index, ${LOCATED_COLUMNS}, ${moreColumns}
     from json_to_recordset($1) as h(index int, request text, digest text),
     lateral (select * from postproof.verification_attempts where h.digest is not null and token_digest = h.digest
              union all
              select * from postproof.verification_attempts where h.request is not null and request_id = h.request
              limit 1) a,
     lateral (select * from postproof.verifications where id = a.verification_id limit 1) v`,
    [JSON.stringify(wanted)],
  );
  for (const row of rows) found[row.index] = row;
  return found;
}

/** Also locks each user. Of several handles of one user, only the first gets its turn in this set. */
export async function locateAndLock(
  settings: Settings,
  tx: Transaction,
  handles: Handle[],
): Promise<(Located | Locked | undefined)[]> {
  const found = await locate<{ locked: boolean }>(
    settings,
    tx,
    handles,
    `${triesUserLock("a.user_id")} as locked`,
  );
  const taken = new Set<string>();
  return found.map((target) => {
    if (!target) return undefined;
    if (!target.locked || taken.has(target.userId)) return LOCKED;
    taken.add(target.userId);
    return target;
  });
}

export const userIdsOf = (targets: (Located | Locked | undefined)[]) =>
  targets.flatMap((target) => (typeof target === "object" ? [target.userId] : []));
