import { parseAddress } from "../base/address.ts";
import type { Transaction } from "../db/database.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { ATTEMPT_REF_COLUMNS, type AttemptRef } from "../events/record.ts";
import type { Report } from "../providers/report.ts";

export type Reported = AttemptRef & { email: string; addressKey: string; locked: boolean };

const uuidIn = (text = "") =>
  /^\s*<?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:@|\s*$)/i.exec(text)?.[1];

/** The provider's ID, where it is one that can be stored. */
export const providerIdOf = ({ providerMessageId: id = "" }: Report) =>
  /^[!-~]{1,255}$/.test(id) ? id : undefined;

/** Finds the attempt that each report speaks of, and tries to lock its user. */
export async function locateReported(tx: Transaction, reports: Report[]): Promise<(Reported | undefined)[]> {
  const wanted = reports.map((report, index) => ({
    index,
    attempt: uuidIn(report.attemptId),
    // The left half of our Message-ID.
    outbox: uuidIn(report.messageId),
    provider: providerIdOf(report),
  }));
  const rows = await tx.query<Reported & { index: number }>(
    `select r.index, ${ATTEMPT_REF_COLUMNS}, v.email, v.address_key as "addressKey",
       ${triesUserLock("a.user_id")} as locked
     from json_to_recordset($1) as r(index int, attempt uuid, outbox uuid, provider text),
     lateral (select * from postproof.verification_attempts where id = coalesce(
       r.attempt,
       (select o.aggregate_id from postproof.email_outbox o where o.id = r.outbox),
       (select p.id from postproof.verification_attempts p where p.provider_message_id = r.provider limit 1)
     ) limit 1) a,
     lateral (select * from postproof.verifications where id = a.verification_id limit 1) v`,
    [JSON.stringify(wanted)],
  );
  const found = new Map(rows.map((row) => [row.index, row]));
  return reports.map(({ recipient = "" }, index) => {
    const attempt = found.get(index);
    const address = parseAddress(/<([^<>]*)>$/.exec(recipient)?.[1] ?? recipient);
    // An address that is missing, or that the provider has blanked out, contradicts nothing.
    return "fault" in address || address.key === attempt?.addressKey ? attempt : undefined;
  });
}
