// Sums the JSON reports of vitest and Playwright in a folder, and prints "PASSED FAILED".
import { globSync, readFileSync } from "node:fs";

let [passed, failed] = [0, 0];
for (const file of globSync(`${process.argv[2]}/*.json`)) {
  const { stats, numPassedTests, numFailedTests } = JSON.parse(readFileSync(file, "utf8"));
  passed += stats ? stats.expected : numPassedTests;
  failed += stats ? stats.unexpected + stats.flaky : numFailedTests;
}
console.log(`${passed} ${failed}`);
