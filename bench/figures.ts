export function percentile(values: number[], percent: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil((sorted.length * percent) / 100) - 1)] ?? Number.NaN;
}

export const median = (values: number[]) => percentile(values, 50);

export const range = (length: number) => Array.from({ length }, (_, index) => index);

/** The median time of `work` in milliseconds, over `times` runs one after another. */
export async function medianMs(times: number, work: (index: number) => unknown): Promise<number> {
  const durations: number[] = [];
  for (const index of range(times)) {
    const startedAt = performance.now();
    await work(index);
    durations.push(performance.now() - startedAt);
  }
  return median(durations);
}

export const figure = (value: number) =>
  value.toLocaleString(
    "en",
    value < 100 ? { maximumSignificantDigits: value < 10 ? 2 : 3 } : { maximumFractionDigits: 0 },
  );

/** Prints a Markdown table, as the docs hold it. */
export function printTable(header: string[], rows: (string | number)[][]) {
  const line = (cells: (string | number)[]) =>
    `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`;
  console.log([line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line), ""].join("\n"));
}
