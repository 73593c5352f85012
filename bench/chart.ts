import { figure } from "./figures.ts";

const COLORS = ["#4f46e5", "#8b93a3", "#c3c8d2"];
const [WIDTH, BARS_AT, LONGEST, ROW, HEADING] = [720, 200, 440, 24, 40];

/** An SVG of bars: a group for each measure, a bar for each of `names`. The texts are the benchmark's own. */
export function barChart(names: string[], measures: { title: string; values: number[] }[]): string {
  const groupHeight = HEADING + names.length * ROW;
  const height = measures.length * groupHeight + 16;
  const groups = measures.flatMap(({ title, values }, group) => [
    `<text x="16" y="${group * groupHeight + 30}" font-weight="bold">${title}</text>`,
    ...values.map((value, index) => {
      const y = group * groupHeight + HEADING + index * ROW;
      const length = Math.round((LONGEST * value) / Math.max(...values));
      return `<text x="16" y="${y + 14}">${names[index]}</text>
<rect x="${BARS_AT}" y="${y}" width="${length}" height="18" rx="3" fill="${COLORS[index]}"/>
<text x="${BARS_AT + length + 8}" y="${y + 14}">${figure(value)}</text>`;
    }),
  ]);
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="14" fill="#1f2430">
<title>${names.join(", ")}</title>
<rect width="${WIDTH}" height="${height}" rx="8" fill="#fff"/>
${groups.join("\n")}
</svg>
`;
}
