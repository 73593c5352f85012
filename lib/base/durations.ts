/** Upper bounds, in seconds, under which the counters `seconds_to_send` and `seconds_to_confirm` are counted. */
export const DURATION_BOUNDS = [0.1, 0.25, 0.5, 1, 2, 5, 15, 30, 60, 120, 300, 900, 3600, Infinity];

export const durationLabel = (seconds: number) => String(DURATION_BOUNDS.find((bound) => seconds <= bound));

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
] as const;

/** In its largest unit: `40 ms`, `2.5 s`, `17 min`. */
export function formatDuration(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["ms", 0.001];
  const amount = Math.max(0, seconds / size);
  return `${amount < 10 && unit !== "ms" ? Math.floor(amount * 10) / 10 : Math.floor(amount + 1e-6)} ${unit}`;
}
