import { DateTime, FixedOffsetZone, Info, type Zone } from "luxon";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { DATE_ORDERS, type DateOrder, readingsOf } from "./days.ts";
import type { Fault } from "./table.ts";

export type DateOptions = { orders: readonly DateOrder[]; zone: Zone };

/** `isAmbiguous` where knowing the order of day and month would settle it. */
type DateFault = Fault & { isAmbiguous?: true };

const DAY_MS = 86_400_000;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const TIME =
  /(?:T|\s|^)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?\s*(?:(?<half>[ap])\.?m\b\.?)?\s*(?<utc>Z|UTC|GMT)?\s*(?<offset>[+-]\d\d?(?::?\d\d)?)?(?:\s*(?:UTC|\(.*\)|\[.*\]|(?<=[+-]\d{4} )[a-z]{3,4}\b))?/i;
// Oracle, and spreadsheets in Finnish or Danish, write 09.30.05 after the day.
const DOTTED_TIME = /(?<=^[^:\s]+\d\d )\d\d?(\.\d\d){1,2}(?!\d)/;
// What MySQL, Go and .NET write for no date.
const NO_DATE = /^(0?|0000-00-00.*|0001-01-01.*)$/;
const NOT_A_DATE = {
  fault: "is not a date that can be read: write it as 2024-02-01 or 2024-02-01T09:30:00Z",
};

export function dateOptions({
  dateOrder,
  timeZone = "utc",
}: {
  dateOrder?: string;
  timeZone?: string;
}): DateOptions {
  const orders = DATE_ORDERS.filter((order) => order === (dateOrder?.toLowerCase() ?? order));
  if (orders.length === 0) throw new OperatorError(`--date-order is one of ${DATE_ORDERS.join(", ")}.`);
  const zone = Info.normalizeZone(timeZone);
  if (!zone.isValid) throw new OperatorError("--time-zone is a name such as Europe/Berlin, or UTC+2.");
  return { orders, zone };
}

/** A spreadsheet's count of days, or Unix time in seconds, milliseconds or microseconds. Their lengths tell them apart. */
function fromNumber(text: string, zone: Zone): number | undefined {
  const digits = /^(\d+)([.,]\d+)?$/.exec(text)?.[1]?.length ?? 0;
  const value = Number(text.replace(",", "."));
  if (digits === 5) {
    const onTheWall = DateTime.fromMillis(SPREADSHEET_EPOCH + Math.round(value * DAY_MS), { zone: "utc" });
    return onTheWall.setZone(zone, { keepLocalTime: true }).toMillis();
  }
  return { 10: value * 1000, 13: value, 16: value / 1000 }[digits];
}

function zoneOf({ utc, offset }: Record<string, string | undefined>): Zone | undefined {
  if (!offset) return utc ? FixedOffsetZone.utcInstance : undefined;
  return Info.normalizeZone(`UTC${offset.replace(/(?<=\d)(\d\d)$/, ":$1")}`);
}

/** The moment that a text means under each order that makes it a real one. */
function momentsOf(cell: string, { orders, zone }: DateOptions): [DateOrder, number][] {
  const text = cell.replace(DOTTED_TIME, (time) => time.replaceAll(".", ":"));
  const count = fromNumber(text, zone);
  if (count !== undefined) return orders.map((order) => [order, count]);
  const time = TIME.exec(text)?.groups ?? {};
  const { hour = 0, minute = 0, second = 0, fraction = "", half } = time;
  const clock = {
    hour: half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour),
    minute: Number(minute),
    second: Number(second),
    millisecond: Number(fraction.padEnd(3, "0").slice(0, 3)),
  };
  const readings = readingsOf(text.replace(TIME, " "));
  const options = { zone: zoneOf(time) ?? zone };
  // Most dates are the same day under every order.
  const days = [...new Set(orders.flatMap((order) => readings[order] ?? []))];
  return days.flatMap((day) => {
    const moment = DateTime.fromObject({ ...day, ...clock }, options);
    const meaning = orders.filter((order) => readings[order] === day);
    return moment.isValid ? meaning.map((order): [DateOrder, number] => [order, moment.toMillis()]) : [];
  });
}

/** A moment in the past, or nothing where the cell says that there is none. */
export function readDate(text: string, options: DateOptions): Date | undefined | DateFault {
  if (NO_DATE.test(text)) return undefined;
  const [moment, other] = new Set(momentsOf(text, options).map(([, one]) => one));
  if (moment === undefined) return NOT_A_DATE;
  if (other !== undefined) {
    const fault = `${text} can be read in more than one way: add --date-order dmy, mdy or ymd`;
    return { fault, isAmbiguous: true };
  }
  if (moment > Date.now()) return { fault: "is in the future: if the file has local times, add --time-zone" };
  return moment < 0 ? { fault: "is before 1970" } : new Date(moment);
}

/** The orders under which all of a file's dates are real and past, such as dmy where one is 13/02/2024. */
export async function ordersThatFit(
  texts: AsyncIterable<string[]>,
  options: DateOptions,
): Promise<DateOrder[]> {
  let fitting = [...options.orders];
  for await (const some of texts) {
    for (const text of some) {
      const past = momentsOf(text, options).filter(([, moment]) => moment <= Date.now() + DAY_MS);
      if (past.length > 0) fitting = fitting.filter((order) => past.some(([own]) => own === order));
    }
  }
  return fitting;
}
