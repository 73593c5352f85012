// Imports go one way, and only the settings module reads the environment. See docs/architecture.md.
import { globSync, readFileSync } from "node:fs";
import { faultsIn } from "./import-rules.ts";

const files = globSync("{app,server,worker,cli,lib,packages/*/src}/**/*.{ts,tsx}", {
  exclude: ["**/*.test*.ts"],
});
const faults = files.flatMap((file) => faultsIn(file, readFileSync(file, "utf8")));
console.log(faults.length > 0 ? faults.join("\n") : `Imports go one way in ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
