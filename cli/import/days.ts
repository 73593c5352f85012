import { LRUCache } from "lru-cache";
import { DateTime } from "luxon";

export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

type Day = { year: number; month: number; day: number };

/** What a text means in each order of day, month and year under which it is a real day. */
export type Readings = Partial<Record<DateOrder, Day>>;

const LOCALES = ["en-US", "en-GB", "de", "fr", "es", "it", "nl", "pl", "pt", "tr"];
const ONE_MEANING = ["yyyy M d", "yyyyMMdd"];
const BY_ORDER = { dmy: ["d M yyyy", "d M yy"], mdy: ["M d yyyy", "M d yy"], ymd: ["yy M d"] };
const WITH_MONTH_NAME = ["MMM", "MMMM"].flatMap((month) =>
  ["d M yyyy", "M d yyyy", "yyyy M d", "d M yy", "M d yy"].map((format) => format.replace("M", month)),
);
const WEEKDAY = /\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b/i;
// The "th" of 4th, Spanish "de", and what stands between a day and its time.
const FILLER = /(?<=\d)(st|nd|rd|th|er)\b|\b(of|de|at|um)\b/gi;

function dayIn(words: string, formats: string[], locales = ["en-US"]): Day | undefined {
  for (const locale of locales) {
    for (const format of formats) {
      const { isValid, year, month, day } = DateTime.fromFormat(words, format, { locale, zone: "utc" });
      if (isValid) return { year, month, day };
    }
  }
  return undefined;
}

function read(text: string): Readings {
  const words = text
    .replace(WEEKDAY, "")
    .replace(FILLER, "")
    .split(/[\s,./年月日-]+/)
    .filter(Boolean)
    .join(" ");
  const hasName = /^(\d+ \p{L}+|\p{L}+ \d+) \d+$/u.test(words);
  if (!hasName && !/^(\d+ \d+ \d+|\d{8})$/.test(words)) return {};
  const day = hasName ? dayIn(words, WITH_MONTH_NAME, LOCALES) : dayIn(words, ONE_MEANING);
  if (day) return { dmy: day, mdy: day, ymd: day };
  return Object.fromEntries(DATE_ORDERS.map((order) => [order, dayIn(words, BY_ORDER[order])]));
}

// A file has many rows but few days, and reading one costs more than all the rest of its row.
const known = new LRUCache<string, Readings>({ max: 20_000, memoMethod: read });

export const readingsOf = (text: string): Readings => known.memo(text);
