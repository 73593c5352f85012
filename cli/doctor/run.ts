import { styleText } from "node:util";
import { readEnvironment } from "../../lib/config/settings.ts";
import { examine } from "./examine.ts";

const COLORS = { ok: "green", warning: "yellow", fault: "red" } as const;
const [LEVEL_WIDTH, SUBJECT_WIDTH] = [9, 12];

export async function runDoctor(options: { dnsServer?: string; json?: boolean }) {
  const findings = await examine(readEnvironment(), options.dnsServer);
  const count = (level: string) => findings.filter((finding) => finding.level === level).length;
  process.exitCode = count("fault") > 0 ? 1 : 0;
  if (options.json) return console.log(JSON.stringify(findings, null, 2));

  for (const finding of findings) {
    const text = finding.level === "ok" ? finding.text : `${finding.text}\nFix: ${finding.fix}`;
    console.log(
      styleText(COLORS[finding.level], finding.level.padEnd(LEVEL_WIDTH)) +
        finding.subject.padEnd(SUBJECT_WIDTH) +
        text.replaceAll("\n", `\n${" ".repeat(LEVEL_WIDTH + SUBJECT_WIDTH)}`),
    );
  }
  console.log(`\nFaults: ${count("fault")}. Warnings: ${count("warning")}.`);
}
