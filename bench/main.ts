// Runs the scenarios named on the command line, or all of them. docs/performance.md has the method.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { type Rig, startRig } from "./rig.ts";

const known = readdirSync(new URL("scenarios", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));
const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { attempts: { type: "string", default: "1000000" } },
});
const options = { attempts: Number(values.attempts) };
if (!Number.isInteger(options.attempts) || options.attempts < 100_000) {
  console.error("--attempts takes a whole number from 100000 up");
  process.exit(1);
}
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no scenario named ${unknown.join(" or ")}. There are: ${known.join(", ")}`);
  process.exit(1);
}

console.log(`Node.js ${process.version}, ${cpus().length} cores, ${process.arch}\n`);
for (const name of positionals.length > 0 ? positionals : known) {
  console.log(`## ${name}\n`);
  const { run }: { run(rig: Rig, given: typeof options): Promise<void> } = await import(
    `./scenarios/${name}.ts`
  );
  await using running = new AsyncDisposableStack();
  await run(await startRig(running), options);
}
