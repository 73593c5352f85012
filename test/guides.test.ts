import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (file) => readFileSync(file, "utf8");
const withoutIndent = (code) => code.replace(/^ +/gm, "");
const example = withoutIndent(globSync("examples/signup-app/{,tests/}*.js").map(read).join("\n"));

test.each(["docs/add-to-your-app.md", "docs/testing.md"])("the code in %s is the example's", (guide) => {
  const snippets = [...read(guide).matchAll(/```js\n(.*?)```/gs)].map(([, code]) => withoutIndent(code));
  expect(snippets).not.toEqual([]);
  expect(snippets.filter((snippet) => !example.includes(snippet))).toEqual([]);
});
