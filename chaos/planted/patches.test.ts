import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transform } from "esbuild";
import { expect, test } from "vitest";
import { applyPatch, PLANTED } from "./patches.ts";

test.each(Object.entries(PLANTED))("the planted fault %s still applies", async (_, patch) => {
  const source = readFileSync(patch.file, "utf8");
  const compile = async (text) => (await transform(text, { loader: "ts" })).code;
  expect(await compile(applyPatch(source, patch))).not.toBe(await compile(source));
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
