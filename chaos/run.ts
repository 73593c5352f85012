import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { check } from "./checker/check.ts";
import { type Rig, type RigOptions, startRig } from "./rig/rig.ts";

/** Runs `exercise` on a rig of its own, ends the rig, and gives the checker's verdict on what it left. */
export async function runAndCheck<Result>(
  options: Omit<RigOptions, "folder">,
  exercise: (rig: Rig) => Promise<Result>,
) {
  const folder = await mkdtemp(join(tmpdir(), "postproof-chaos-"));
  const running = new AsyncDisposableStack();
  const result = await startRig(running, { ...options, folder })
    .then(exercise)
    .finally(() => running.disposeAsync());
  return { folder, result, ...(await check(folder)) };
}

/** As Markdown, ready for the docs. */
export function tableOf(rows: Record<string, string | number>[]): string {
  const cell = (value: string | number) =>
    typeof value === "number" ? Math.round(value).toLocaleString("en") : value;
  const heads = Object.keys(rows[0] ?? {});
  const lines = [heads, heads.map(() => "---"), ...rows.map((row) => Object.values(row).map(cell))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0;
