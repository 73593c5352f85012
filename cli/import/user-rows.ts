import { ADDRESS_FAULTS, type Address, parseAddress } from "../../lib/base/address.ts";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { userIdText } from "../../lib/contract/fields.ts";
import { type DateOptions, ordersThatFit, readDate } from "./dates.ts";
import { type Cells, type Columns, type Fault, plain, type Table } from "./table.ts";

export type UserColumn = "user_id" | "email" | "verified_at" | "verified";
export type UserRow = { externalId: string; address: Address; verifiedAt?: Date };

export const EMAIL_COLUMN: Columns<"email">["email"] = { aliases: ["email_address", "mail"], required: true };

/** Each spelling, also with `confirmed` for `verified`. */
const orConfirmed = (...titles: string[]) =>
  titles.flatMap((title) => [title, title.replace("verified", "confirmed")]);

export const USER_COLUMNS: Columns<UserColumn> = {
  user_id: { aliases: ["id"], required: true },
  email: EMAIL_COLUMN,
  verified_at: { aliases: orConfirmed("email_verified_at", "verified_at", "verified_on", "verified_date") },
  // An export of a whole table has unverified users too, and they must not become verified.
  verified: {
    aliases: orConfirmed("email_verified", "is_email_verified", "verified_email", "is_verified", "verified"),
  },
};

const TRUE = /^(true|t|yes|y|1(\.0)?)$/i;
// What a spreadsheet or a data frame makes of a whole number: 1.23457E+17, or 42.0.
const REWRITTEN_NUMBER = /^\d([.,]\d+)?E\+\d+$|^\d+\.0$/i;

export function readAddress(text: string): Address | Fault {
  const address = parseAddress(text);
  return "fault" in address ? { fault: `email ${ADDRESS_FAULTS[address.fault]}` } : address;
}

/** Makes the function that reads a row. At the first ambiguous date, it looks through the file for one that settles the order. */
export function createUserReader(table: Table<UserColumn>, given: DateOptions, say: (line: string) => void) {
  let options = given;
  let hasLooked = false;
  const hasFlag = table.titles.has("verified");
  const unread = table.unreadTitles.find((title) => /verif|confirm/i.test(title));
  if (unread && !hasFlag && !table.titles.has("verified_at")) {
    throw new OperatorError(
      `The column "${unread}" may say who is verified. If it does, rename it verified. If all these users are, remove it.`,
    );
  }
  // In `verified_at`, no date means that it is not known. In a framework's own column, it means no proof.
  const datesAreProof = !hasFlag && plain(table.titles.get("verified_at") ?? "verified_at") !== "verifiedat";

  async function* allDates() {
    for await (const rows of table.rows())
      yield rows.flatMap((row) => ("cells" in row ? [row.cells.verified_at, row.cells.verified] : []));
  }

  async function dateOf(text: string) {
    const date = readDate(text, options);
    if (hasLooked || !date || !("isAmbiguous" in date)) return date;
    hasLooked = true;
    const orders = await ordersThatFit(allDates(), given);
    if (orders.length !== 1) return date;
    options = { ...given, orders };
    say(`Reading dates such as ${text} as ${orders[0]}: no other order fits all of the file's dates.`);
    return readDate(text, options);
  }

  return async (cells: Cells<UserColumn>): Promise<UserRow | Fault> => {
    const id = userIdText.safeParse(cells.user_id);
    if (!id.success) return { fault: `user_id ${id.error.issues[0]?.message}` };
    if (REWRITTEN_NUMBER.test(id.data)) {
      return { fault: "user_id is a number that a spreadsheet has rewritten: export the column as text" };
    }
    const address = readAddress(cells.email);
    if ("fault" in address) return address;
    // Some frameworks keep the date in that column.
    const flagDate = hasFlag && !TRUE.test(cells.verified) ? await dateOf(cells.verified) : null;
    if (flagDate === undefined || (flagDate && "fault" in flagDate && !flagDate.isAmbiguous))
      return { fault: "is not marked as verified, by true, yes, 1 or a date" };
    const verifiedAt = (await dateOf(cells.verified_at)) ?? flagDate ?? undefined;
    if (verifiedAt && "fault" in verifiedAt) return { fault: `verified_at ${verifiedAt.fault}` };
    if (!verifiedAt && datesAreProof)
      return { fault: `is not verified, as ${table.titles.get("verified_at")} is empty` };
    return { externalId: id.data, address, verifiedAt };
  };
}
