import { parsed } from "./setting-types.ts";

/** One window of a budget: at most `count` uses in `seconds`. */
export type Limit = { count: number; seconds: number };

const SECONDS_PER_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

// Both keep a window's arithmetic inside PostgreSQL's integer.
const MAX_COUNT = 1_000_000_000;
const MAX_SECONDS = 366 * 86_400;

/** Reads `90s`, `15m`, `24h` or `7d` as seconds. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+)\s*([smhd])$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = Number(amount) * (SECONDS_PER_UNIT[unit] ?? Number.NaN);
  return seconds >= 1 && seconds <= MAX_SECONDS ? seconds : undefined;
}

/** Reads a comma list of `COUNT/DURATION`. Of two windows of one length, the stricter stands. */
export function parseLimits(text: string): Limit[] | undefined {
  const countBySeconds = new Map<number, number>();
  for (const part of text.split(",")) {
    const [, digits, duration = ""] = /^\s*(\d+)\s*\/(.*)$/s.exec(part) ?? [];
    const count = Number(digits);
    const seconds = parseDuration(duration);
    if (!seconds || !(count >= 1 && count <= MAX_COUNT)) return undefined;
    countBySeconds.set(seconds, Math.min(count, countBySeconds.get(seconds) ?? count));
  }
  return [...countBySeconds].map(([seconds, count]) => ({ count, seconds }));
}

/** As an operator would write them. A single day reads as 24h. */
export const formatLimits = (windows: Limit[]) =>
  windows
    .map(({ count, seconds }) => {
      const fits = ([, size]: [string, number]) => seconds % size === 0 && (size < 86_400 || seconds > size);
      const [unit, size] = Object.entries(SECONDS_PER_UNIT).findLast(fits) ?? ["s", 1];
      return `${count}/${seconds / size}${unit}`;
    })
    .join(",");

export const limits = (fallback: string) =>
  parsed("a comma list of COUNT/DURATION, such as 5/15m,20/24h", parseLimits).prefault(fallback);
