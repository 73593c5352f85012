import type { Address } from "../base/address.ts";
import { isPublic } from "../base/caller.ts";
import { newRowId, userKeyOfAddress, userKeyOfId } from "../base/ids.ts";
import { DEFAULT_LIFETIME_SECONDS, type Method } from "../contract/states.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { lockOrCreateUsers } from "../db/user-locks.ts";
import type { Services } from "../services.ts";
import { type Added, addAttempts, type MailCall } from "./add-attempts.ts";
import { attemptsOfUsers } from "./attempts-of-users.ts";

export type VerificationRequest = MailCall & {
  address: Address;
  externalId?: string;
  method?: Method;
  lifetimeSeconds?: number;
  redirectUrl?: string;
  metadata?: Record<string, unknown>;
  locale?: string;
  /** The caller's Accept-Language. It stands in for `locale`, but is no part of what a repeat must match. */
  acceptLanguage?: string;
  /** Its mail yields to that of people who are signing up now. */
  bulk?: boolean;
};

export const userKeyOf = ({ externalId, address }: Pick<VerificationRequest, "externalId" | "address">) =>
  externalId === undefined ? userKeyOfAddress(address.key) : userKeyOfId(externalId);

/** Starts a verification for each request, in one transaction. A set holds one request per user. */
export function requestVerifications(
  services: Services,
  requests: VerificationRequest[],
): Promise<(Added | Locked)[]> {
  return services.db.transaction(async (tx) => {
    const wanted = requests.map((request) => ({
      key: userKeyOf(request),
      externalId: request.externalId ?? null,
    }));
    const users = await lockOrCreateUsers(tx, wanted);
    const admitted = requests.flatMap((request, index) => {
      const user = users.get(wanted[index]?.key ?? "");
      return user ? [{ request, user, verification: newVerificationRow(request, user.id) }] : [];
    });
    const older = await attemptsOfUsers(
      tx,
      // A new user has none. Without a key it is asked all the same, or the time would tell which addresses are known.
      admitted
        .filter(({ request, user }) => !user.created || isPublic(request.caller))
        .map(({ user }) => user.id),
    );

    insertVerifications(
      tx,
      admitted.map(({ verification }) => verification),
    );
    const added = await addAttempts(
      services,
      tx,
      admitted.map(({ request, user, verification }) => ({
        call: request,
        asked: request.idempotencyKey && askedBy(request, verification),
        userId: user.id,
        verification,
        attemptNumber: 1,
        bulk: request.bulk ?? false,
        older: older.get(user.id) ?? [],
      })),
    );

    const unused = admitted.filter(
      (_, index) => added[index]?.outcome !== "accepted" || added[index].replayed,
    );
    if (unused.length > 0) {
      const newUserIds = unused.filter(({ user }) => user.created).map(({ user }) => user.id);
      const verificationIds = unused.map(({ verification }) => verification.id);
      tx.write("delete from postproof.verifications where id = any($1)", [verificationIds]);
      tx.write("delete from postproof.users where id = any($1)", [newUserIds]);
    }
    const results = new Map(admitted.map(({ request }, index) => [request, added[index]]));
    return requests.map((request) => results.get(request) ?? LOCKED);
  });
}

function newVerificationRow(request: VerificationRequest, userId: string) {
  return {
    id: newRowId(),
    userId,
    email: request.address.email,
    addressKey: request.address.key,
    domain: request.address.domain,
    method: request.method ?? "both",
    lifetimeSeconds: request.lifetimeSeconds ?? DEFAULT_LIFETIME_SECONDS,
    begunWithKey: !isPublic(request.caller),
    locale: request.locale ?? request.acceptLanguage,
    redirectUrl: request.redirectUrl,
    metadata: request.metadata,
  };
}

type VerificationRow = ReturnType<typeof newVerificationRow>;

function askedBy(request: VerificationRequest, row: VerificationRow) {
  return [
    row.addressKey,
    row.method,
    row.lifetimeSeconds,
    request.locale,
    row.redirectUrl,
    sorted(row.metadata),
  ];
}

/** A repeat may list the same fields in another order. */
function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([name, inner]) => [name, sorted(inner)]));
}

function insertVerifications(tx: Transaction, rows: VerificationRow[]) {
  tx.write(
    `insert into postproof.verifications (id, user_id, email, address_key, domain, method, lifetime_seconds,
       begun_with_key, locale, redirect_url, metadata)
     select * from json_to_recordset($1) as r(id uuid, "userId" bigint, email text, "addressKey" text, domain text,
       method text, "lifetimeSeconds" int, "begunWithKey" boolean, locale text, "redirectUrl" text, metadata json)`,
    [JSON.stringify(rows)],
  );
}
