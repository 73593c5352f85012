import type { AppScope } from "../base/caller.ts";
import { MAX_LIFETIME_SECONDS } from "../contract/states.ts";
import { a, v } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { int, listOf, pick } from "../db/fields.ts";
import { hashedIs } from "../db/schema/columns.ts";
import { statement } from "../db/statement.ts";
import { MAX_WAIT_HOURS } from "../deliveries/policy.ts";
import { IS_IN_DELIVERY } from "../deliveries/waiting.ts";
import { VERIFICATIONS_WITH_ATTEMPTS } from "../verifications/attempts-of-users.ts";
import { codeDigest } from "../verifications/proofs.ts";

const TICKET_NUMBER = /(?<=#)\d{6}(?!\p{Nd})/gu;
// Whether a number is masked tells the audit log's reader if it is a code, so one action may try only a few.
const MAX_NUMBERS = 3;
// A code's digest is bound to its verification, so each comparison takes an HMAC. These take about a tenth of a second.
const MAX_COMPARISONS = 20_000;

const isUnfinished = (status: string) => `${hashedIs("a.listed_status", `'${status}'`)}
  and a.created_at > now() - interval '${MAX_WAIT_HOURS} hours ${MAX_LIFETIME_SECONDS} seconds'`;

/** Every code that went to the address, and every code of these apps that works now or is still to be sent. */
const CODES = statement(
  {
    takes: { addressKey: v.addressKey, apps: listOf(v.app), count: int() },
    gives: pick(a, "verificationId", "codeDigest"),
  },
  ({ addressKey, apps, count }, columns) => {
    const ofApps = (condition: string) => `
      select a.verification_id, a.code_digest from postproof.verification_attempts a
      where ${condition} and (select v.app = any(${apps}) from postproof.verifications v where v.id = a.verification_id)`;
    return `select ${columns} from (
        select a.verification_id, a.code_digest from ${VERIFICATIONS_WITH_ATTEMPTS}
        where v.address_key = ${addressKey}
        union all ${[IS_IN_DELIVERY, isUnfinished("sent"), isUnfinished("failed")].map(ofApps).join(" union all ")}) a
      where a.code_digest is not null limit ${count}`;
  },
);

type Action = { reason: string; apps: AppScope; addressKey: string };

/** The numbers such as #482113 in a reason that match no code, and so need no mask. With too many codes to check, none. */
export async function ticketNumbersIn(
  tx: Transaction,
  secrets: readonly string[],
  { reason, apps, addressKey }: Action,
): Promise<string[]> {
  const numbers = reason.match(TICKET_NUMBER)?.slice(0, MAX_NUMBERS);
  if (!numbers) return [];
  const most = Math.floor(MAX_COMPARISONS / numbers.length / secrets.length);
  const codes = await tx.run(CODES, { addressKey, apps, count: most + 1 });
  if (codes.length > most) return [];
  const isCode = (number: string) =>
    codes.some((code) =>
      secrets.some((secret) => codeDigest(secret, code.verificationId, number) === code.codeDigest),
    );
  return numbers.filter((number) => !isCode(number));
}
