import { addressKeyOf, parseAddress } from "../base/address.ts";
import { UUID } from "../base/ids.ts";
import { a, e, v } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { bool, int, listOf, nullable, pick, rowsOf } from "../db/fields.ts";
import { attemptOfOutboxRow } from "../db/schema/outbox.ts";
import { type ResultOf, recordset, statement } from "../db/statement.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { attemptRef } from "../events/record.ts";
import type { Report } from "../providers/report.ts";

const LOCATE = statement(
  {
    takes: {
      wanted: recordset({
        index: int(),
        attempt: nullable(a.id),
        outbox: nullable(a.id),
        provider: a.providerMessageId,
      }),
    },
    gives: {
      ...attemptRef,
      ...pick(v, "email", "addressKey", "action"),
      index: int("wanted.index"),
      locked: bool(triesUserLock("a.user_id")),
    },
  },
  ({ wanted }, columns) => `
    select ${columns} from ${wanted},
    lateral (select * from postproof.verification_attempts where id = coalesce(
      wanted.attempt,
      ${attemptOfOutboxRow("wanted.outbox")},
      (select p.id from postproof.verification_attempts p where p.provider_message_id = wanted.provider limit 1)
    ) limit 1) a,
    lateral (select * from postproof.verifications where id = a.verification_id limit 1) v`,
);

export type Reported = ResultOf<typeof LOCATE>;

const LEADING_UUID = new RegExp(String.raw`^\s*<?(${UUID})(?:@|\s*$)`, "i");
const uuidIn = (text = "") => LEADING_UUID.exec(text)?.[1];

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
  const rows = await tx.run(LOCATE, { wanted });
  const found = new Map(rows.map((row) => [row.index, row]));
  return reports.map(({ recipient = "" }, index) => {
    const attempt = found.get(index);
    const address = parseAddress(/<([^<>]*)>$/.exec(recipient)?.[1] ?? recipient);
    // An address that is missing, or that the provider has blanked out, contradicts nothing.
    return "fault" in address || (attempt && addressKeyOf(attempt.app, address) === attempt.addressKey)
      ? attempt
      : undefined;
  });
}

const HISTORIES = statement(
  {
    takes: { ids: listOf(a.id) },
    gives: {
      ...pick(a, "id", "status", "providerMessageId"),
      steps: rowsOf(
        pick(e, "type", "reason", "detail", "route"),
        "from postproof.history e where e.attempt_id = a.id and (e.type like 'provider.%' or e.type like 'delivery.%')",
        "order by e.at, e.id",
      ),
    },
  },
  ({ ids }, columns) => `select ${columns} from postproof.verification_attempts a where a.id = any(${ids})`,
);

/** An attempt's tries, and what providers have said of them. */
export type DeliveryHistory = ResultOf<typeof HISTORIES>;

export async function readDeliveryHistories(tx: Transaction, ids: string[]) {
  const rows = ids.length > 0 ? await tx.run(HISTORIES, { ids }) : [];
  return new Map(rows.map((row) => [row.id, row]));
}
