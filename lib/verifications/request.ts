import { addressKeyOf } from "../base/address.ts";
import { isPublic } from "../base/caller.ts";
import { newRowId, userKeyOfAddress, userKeyOfId } from "../base/ids.ts";
import { DEFAULT_METHOD, DEFAULT_PURPOSE, defaultLifetimeOf } from "../contract/states.ts";
import { u, v } from "../db/aliases.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import { columnsOf, keysOf, listOf, namesOf, omit } from "../db/fields.ts";
import { verifications } from "../db/schema/verifications.ts";
import { inSet } from "../db/set-transaction.ts";
import { type NewRow, recordset, statement } from "../db/statement.ts";
import { lockOrCreateUsers } from "../db/user-locks.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { type Added, addAttempts, answerRepeat } from "./add-attempts.ts";
import { attemptsOfUsers, byUser, storedAttempt } from "./attempts-of-users.ts";
import type { RequestCall, VerificationRequest } from "./calls.ts";
import { fingerprintOfRequest } from "./fingerprint.ts";
import { type AddressChanged, findOutdated, isReverification } from "./reverify.ts";

export type { VerificationRequest };

export function userKeyOf(call: RequestCall) {
  const { app } = call.caller;
  if (isReverification(call)) return userKeyOfId(app, call.externalId);
  return call.externalId === undefined
    ? userKeyOfAddress(addressKeyOf(app, call.address))
    : userKeyOfId(app, call.externalId);
}

const stored = omit(columnsOf(verifications), "userId", "state", "maskedNewEmail", "createdAt", "closedAt");
const newVerification = { ...stored, userKey: u.key };

const READ_ATTEMPTS = statement(
  { takes: { userKeys: listOf(u.key) }, gives: storedAttempt },
  ({ userKeys }, columns) =>
    attemptsOfUsers(`array(select id from postproof.users where key = any(${userKeys}))`, columns),
);

// It is sent before we know which users we could lock, so it skips those that someone else holds.
const INSERT = statement(
  { takes: { begun: recordset(newVerification) } },
  ({ begun }) => `
    insert into postproof.verifications (user_id, ${namesOf(stored)})
    select "userId", ${keysOf(stored)} from ${begun},
    lateral (select id as "userId" from postproof.users where key = "userKey" for no key update skip locked) held`,
);

const DELETE_UNUSED = statement(
  { takes: { ids: listOf(v.id), userIds: listOf(u.id) } },
  ({ ids, userIds }) => `
    with unused as (delete from postproof.verifications where id = any(${ids}))
    delete from postproof.users where id = any(${userIds})`,
);

/**
 * Starts a verification for each request, in one transaction of two round trips. A set holds one request per user.
 * The first trip writes as if all will be accepted; the second takes back those that are not, and commits.
 */
export function requestVerifications(
  services: Services,
  requests: VerificationRequest[],
): Promise<(Added | AddressChanged | Locked)[]> {
  // Each public request draws on the one budget for all public mail.
  const waits = requests.some(({ caller }) => isPublic(caller));
  const entries = requests.map((request) => ({ request, verification: newVerificationRow(request) }));
  const begun = entries.map(({ verification }) => verification);

  return inSet(services.db, { waits }, async (tx) => {
    const reading = Promise.all([
      lockOrCreateUsers(
        tx,
        entries.map(({ request, verification }) => ({
          userKey: verification.userKey,
          externalId: request.externalId,
        })),
      ),
      tx.run(READ_ATTEMPTS, { userKeys: begun.map(({ userKey }) => userKey) }).then(byUser),
      findOutdated(tx, requests),
    ]);
    tx.write(INSERT, { begun });
    const added = await addAttempts(
      services,
      tx,
      entries.map(({ request, verification }) => ({
        call: request,
        fingerprint: () => fingerprintOfRequest(request),
        verification,
        attemptNumber: 1,
        bulk: request.bulk ?? false,
      })),
      reading.then(([users, attemptsByUser, outdated]) =>
        entries.map(({ request, verification }) => {
          const user = users.get(verification.userKey);
          return user && !outdated.has(request)
            ? { id: user.id, attempts: attemptsByUser.get(user.id) ?? [] }
            : LOCKED;
        }),
      ),
    );

    const [users, , outdated] = await reading;
    const unused = begun.filter((_, index) => !isNew(added[index]));
    if (unused.length > 0) {
      const unusedUsers = unused.flatMap(({ userKey }) => users.get(userKey) ?? []);
      tx.write(DELETE_UNUSED, {
        ids: unused.map(({ id }) => id),
        userIds: unusedUsers.filter(({ created }) => created).map(({ id }) => id),
      });
    }
    return requests.map((request, index) =>
      outdated.has(request) ? { outcome: "address_changed" } : (added[index] ?? LOCKED),
    );
  });
}

/** A repeat gets its first answer even where the request would be refused now, as after a change of the proven address. */
export async function replayRequest(services: Services, call: RequestCall): Promise<Added | undefined> {
  if (call.idempotencyKey === undefined) return undefined;
  const named = call.address && addressKeyOf(call.caller.app, call.address);
  return services.db.transaction(async (tx) => {
    const attempts = await tx.run(READ_ATTEMPTS, { userKeys: [userKeyOf(call)] });
    const older = attempts.filter(({ addressKey }) => !named || addressKey === named);
    const replays: NewEvent[] = [];
    const answer = answerRepeat({ call, fingerprint: () => fingerprintOfRequest(call) }, older, replays);
    recordEvents(services, tx, replays);
    return answer?.outcome === "accepted" ? answer : undefined;
  });
}

const isNew = (added?: Added | Locked) =>
  typeof added === "object" && added.outcome === "accepted" && !added.replayed;

function newVerificationRow(request: VerificationRequest) {
  return {
    id: newRowId(),
    userKey: userKeyOf(request),
    email: request.address.email,
    app: request.caller.app,
    addressKey: addressKeyOf(request.caller.app, request.address),
    domain: request.address.domain,
    purpose: request.purpose ?? DEFAULT_PURPOSE,
    action: request.action,
    method: request.method ?? DEFAULT_METHOD,
    lifetimeSeconds: request.lifetimeSeconds ?? defaultLifetimeOf(request.purpose),
    begunWithKey: !isPublic(request.caller),
    locale: request.locale ?? request.acceptLanguage,
    redirectUrl: request.redirectUrl,
    metadata: request.metadata,
  } satisfies NewRow<typeof newVerification>;
}
