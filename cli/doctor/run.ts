import { styleText } from "node:util";
import { parseAddress } from "../../lib/base/address.ts";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { wholeNumber } from "../../lib/config/setting-types.ts";
import { readEnvironment } from "../../lib/config/settings.ts";
import { examine } from "./examine.ts";
import type { Sending } from "./send.ts";

const COLORS = { ok: "green", warning: "yellow", fault: "red" } as const;
const [LEVEL_WIDTH, SUBJECT_WIDTH] = [9, 12];

const MAX_WAIT_SECONDS = 3600;

type Options = { dnsServer?: string; json?: boolean; send?: string; wait: string };

function sendingOf({ send, wait }: Options): Sending | undefined {
  if (send === undefined) return undefined;
  const address = parseAddress(send);
  if ("fault" in address) throw new OperatorError("--send needs one bare address, such as jo@acme.example.");
  const waitSeconds = wholeNumber(0, MAX_WAIT_SECONDS).safeParse(wait).data;
  if (waitSeconds === undefined)
    throw new OperatorError(`--wait needs seconds, from 0 to ${MAX_WAIT_SECONDS}.`);
  return { to: address.email, waitSeconds, onWait: (text) => console.error(text) };
}

export async function runDoctor(options: Options) {
  const findings = await examine(readEnvironment(), options.dnsServer, sendingOf(options));
  const count = (level: string) => findings.filter((finding) => finding.level === level).length;
  process.exitCode = count("fault") > 0 ? 1 : 0;
  if (options.json) return console.log(JSON.stringify(findings, null, 2));

  for (const [index, finding] of findings.entries()) {
    if (finding.app !== findings[index - 1]?.app) console.log(styleText("bold", `\nApp ${finding.app}`));
    const text = finding.level === "ok" ? finding.text : `${finding.text}\nFix: ${finding.fix}`;
    console.log(
      styleText(COLORS[finding.level], finding.level.padEnd(LEVEL_WIDTH)) +
        finding.subject.padEnd(SUBJECT_WIDTH) +
        text.replaceAll("\n", `\n${" ".repeat(LEVEL_WIDTH + SUBJECT_WIDTH)}`),
    );
  }
  console.log(`\nFaults: ${count("fault")}. Warnings: ${count("warning")}.`);
}
