import { Bar, BarChart, CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from "recharts";
import { formatCount } from "../components/basics.tsx";

type Lines<Key extends string> = Record<Key, { name: string; color: "one" | "two" | "three" | "four" }>;

const AXIS = { stroke: "var(--muted)", tickLine: false, axisLine: false, fontSize: 12 };
const TOOLTIP = {
  contentStyle: { background: "var(--surface)", border: "1px solid var(--line)", borderRadius: 8 },
  cursor: { fill: "var(--sunken)", stroke: "var(--line)" },
  isAnimationActive: false,
};
const SIZE = { responsive: true, width: "100%", height: 220, margin: { top: 8, right: 12 } } as const;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const DAY_MS = 86_400_000;

const Counts = () => <YAxis {...AXIS} width={40} allowDecimals={false} tickFormatter={COMPACT.format} />;
const Grid = () => <CartesianGrid stroke="var(--line)" vertical={false} />;

type TimeProps<Key extends string> = {
  title: string;
  steps: Record<Key | "at", number>[];
  lines: Lines<Key>;
  stacked?: boolean;
};

/** The legend carries each line's total, so the figures can be read without the picture. */
export function TimeChart<Key extends string>({ title, steps, lines, stacked }: TimeProps<Key>) {
  const spansDays = (steps.at(-1)?.at ?? 0) - (steps[0]?.at ?? 0) > DAY_MS;
  const time = new Intl.DateTimeFormat("en-GB", {
    weekday: spansDays ? "short" : undefined,
    hour: "2-digit",
    minute: "2-digit",
  });
  const keys = Object.keys(lines) as Key[];
  const Chart = stacked ? BarChart : LineChart;
  return (
    <>
      <ul className="legend">
        {keys.map((key) => (
          <li key={key} className={lines[key].color}>
            {lines[key].name} <strong>{formatCount(steps.reduce((sum, step) => sum + step[key], 0))}</strong>
          </li>
        ))}
      </ul>
      <Chart {...SIZE} data={steps as object[]} aria-label={title}>
        <Grid />
        <XAxis {...AXIS} dataKey="at" tickFormatter={time.format} minTickGap={48} />
        <Counts />
        <Tooltip {...TOOLTIP} labelFormatter={(at) => time.format(Number(at))} />
        {keys.map((key) => {
          const shared = { dataKey: key as string, name: lines[key].name, isAnimationActive: false };
          const color = `var(--${lines[key].color})`;
          return stacked ? (
            <Bar key={key} {...shared} stackId="all" fill={color} />
          ) : (
            <Line key={key} {...shared} stroke={color} strokeWidth={2} dot={false} />
          );
        })}
      </Chart>
    </>
  );
}

export const Histogram = ({ title, bars }: { title: string; bars: { name: string; count: number }[] }) => (
  <BarChart {...SIZE} data={bars} aria-label={title}>
    <Grid />
    <XAxis {...AXIS} dataKey="name" minTickGap={12} interval="equidistantPreserveStart" />
    <Counts />
    <Tooltip {...TOOLTIP} />
    <Bar dataKey="count" name="Mails" fill="var(--one)" radius={[3, 3, 0, 0]} isAnimationActive={false} />
  </BarChart>
);
