import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readEvidence } from "../../chaos/checker/evidence.ts";
import { FILES } from "../../chaos/checker/history.ts";
import { scratchFolder } from "./files.ts";

/** What a rule of the campaign's checker says of a dump with these lines, and of what was `seen` from outside. */
export async function breachesIn(rule, dump, seen) {
  const folder = scratchFolder();
  const write = (file, lines) =>
    writeFileSync(join(folder, file), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  write(FILES.dump, dump);
  write(FILES.history, seen);
  return [...rule(await readEvidence(folder))].map(({ what }) => what);
}
