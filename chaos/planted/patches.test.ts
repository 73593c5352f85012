import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transform } from "esbuild";
import { expect, test } from "vitest";
import { RULES } from "../checker/check.ts";
import { FAULT_KINDS } from "../faults/kinds.ts";
import { applyPatch, PLANTED } from "./patches.ts";

test.each(Object.entries(PLANTED))("the planted fault %s still applies", async (_, patch) => {
  const source = readFileSync(patch.file, "utf8");
  const compile = async (text) => (await transform(text, { loader: "ts" })).code;
  expect(await compile(applyPatch(source, patch))).not.toBe(await compile(source));
});

test("the manual has a row for each rule and planted fault, and their true counts", () => {
  const manual = ["docs/guarantees.md", "chaos/README.md"]
    .map((page) => readFileSync(page, "utf8"))
    .join("\n");
  const column = (heading, place) =>
    manual
      .split(`# ${heading}\n`)[1]
      .split("\n#")[0]
      .match(/^\|.*/gm)
      .slice(2)
      .map((row) => row.split("|")[place].trim());
  const [rules, planted] = [Object.keys(RULES), Object.values(PLANTED)];
  expect(column("The promises", 1)).toEqual(rules);
  expect(column("Planted faults", 2)).toEqual(planted.map(({ breaks }) => breaks));
  expect(manual).toContain(`the ${rules.length} rules`);
  expect(manual).toContain(`Each of the ${planted.length} is`);
  expect(manual).toContain(`the ${FAULT_KINDS.length} kinds of fault`);
});

test("the checker imports nothing but Node.js and itself", () => {
  const imported = globSync("chaos/checker/**/*.ts").flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:from |import ?\(?)"([^"]+)"/g)].map(([, path]) =>
      path.startsWith(".") ? join(dirname(file), path) : path,
    ),
  );
  expect(imported).toContain(join("chaos/checker/evidence.ts"));
  expect(imported.filter((path) => !/^(node:|chaos[\\/]checker[\\/])/.test(path))).toEqual([]);
});
