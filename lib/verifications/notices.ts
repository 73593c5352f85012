import { addressKeyOf, maskAddress, parseAddress } from "../base/address.ts";
import { correlationIn, newRequestId, newRowId, randomHex } from "../base/ids.ts";
import { DEFAULT_METHOD, MAX_LIFETIME_SECONDS } from "../contract/states.ts";
import { a } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { columnsOf, keysOf, listOf, namesOf, pick } from "../db/fields.ts";
import { verifications } from "../db/schema/verifications.ts";
import { recordset, statement } from "../db/statement.ts";
import { enqueueMail } from "../deliveries/enqueue.ts";
import type { Services } from "../services.ts";
import { insertAttempts } from "./insert-attempts.ts";
import type { Located } from "./locate.ts";
import { WAS_ASKED_FOR } from "./purposes.ts";

// A notice is stored as a verification of the former address, with one attempt. So routes, retries, reports,
// suppression, erasure, the purge and the history treat it as any other mail. It spends no budget, since whoever
// takes an account could spend that first.

const stored = pick(
  columnsOf(verifications),
  "id",
  "userId",
  "app",
  "email",
  "addressKey",
  "domain",
  "locale",
  "maskedNewEmail",
);

// Its lifetime is only the time for which a bounce can still fail it.
const INSERT = statement(
  { takes: { added: recordset(stored) } },
  ({ added }) => `
    insert into postproof.verifications (${namesOf(stored)}, purpose, state, closed_at, method, lifetime_seconds, begun_with_key)
    select ${keysOf(stored)}, 'notice', 'notice', clock_timestamp(), '${DEFAULT_METHOD}', ${MAX_LIFETIME_SECONDS}, true from ${added}`,
);

/** A `change` that is being proven, under its user's lock, and the address that stood before it. */
type Change = { target: Located; formerEmail: string };

/** Writes the duty to tell each former address, in the transaction of the proof. It costs no round trip. */
export async function enqueueNotices(services: Services, tx: Transaction, changes: Change[]) {
  const notices = changes.flatMap(
    ({ target: { userId, app, locale, correlationId, ...proven }, formerEmail }) => {
      const former = parseAddress(formerEmail);
      if ("fault" in former) throw new Error("a proven address is no address");
      const { email, domain } = former;
      const addressKey = addressKeyOf(app, former);
      if (addressKey === proven.addressKey) return [];
      return {
        row: {
          id: newRowId(),
          userId,
          app,
          email,
          addressKey,
          domain,
          locale,
          maskedNewEmail: maskAddress(proven.email),
        },
        attempt: { id: newRowId(), userId, app, domain, correlationId },
        // A notice has no link, so no token may match this digest.
        tokenDigest: randomHex(16),
      };
    },
  );
  if (notices.length === 0) return;
  tx.write(INSERT, { added: notices.map(({ row }) => row) });
  await Promise.all([
    insertAttempts(
      tx,
      notices.map(({ row, attempt, tokenDigest }) => ({
        id: attempt.id,
        verificationId: row.id,
        attemptNumber: 1,
        requestId: newRequestId(tokenDigest),
        correlationId: correlationIn(attempt.app, attempt.correlationId),
        idempotencyKey: undefined,
        fingerprint: undefined,
        askedWithKey: undefined,
        // Every waiting attempt has these two.
        seed: randomHex(16),
        tokenDigest,
        codeDigest: undefined,
      })),
    ),
    enqueueMail(
      services,
      tx,
      notices.map(({ attempt }) => ({ attempt, bulk: false, reason: "notice" })),
    ),
  ]);
}

const RETIRE = statement(
  { takes: { ids: listOf(a.id), from: listOf(a.status) }, gives: pick(a, "id") },
  ({ ids, from }, columns) => `
    update postproof.verification_attempts a set status = 'expired', reason = 'notice'
    where a.id = any(${ids}) and a.status = any(${from})
      and not (select ${WAS_ASKED_FOR} from postproof.verifications v where v.id = a.verification_id)
    returning ${columns}`,
);

/** Makes the notices among these due attempts final, so that the purge may take them. Nothing has run out, so no event tells of it. */
export const retireNotices = (tx: Transaction, ids: string[]) =>
  tx.run(RETIRE, { ids, from: ["sent", "failed"] });
