import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { settingsSchema } from "../lib/config/settings.ts";

const read = (file) => readFileSync(file, "utf8");
const withoutIndent = (code) => code.replace(/^ +/gm, "");
const example = withoutIndent(
  globSync(["examples/*.js", "examples/signup-app/{,tests/}*.ts", "examples/test-runners/vitest/*.js"])
    .map(read)
    .join("\n"),
);

test.each(["docs/add-to-your-app.md", "docs/testing.md"])("the code in %s is the example's", (guide) => {
  const snippets = [...read(guide).matchAll(/```js\n(.*?)```/gs)].map(([, code]) => withoutIndent(code));
  expect(snippets).not.toEqual([]);
  expect(snippets.filter((snippet) => !example.includes(snippet))).toEqual([]);
});

test("docs/settings.md lists every setting, and no other", () => {
  const firstCells = read("docs/settings.md")
    .match(/^\|[^|]*/gm)
    .join();
  expect(firstCells.match(/\b[A-Z_]{4,}\b/g).sort()).toEqual(Object.keys(settingsSchema.shape).sort());
});

const anchorsOf = (page) =>
  read(page)
    .match(/(?<=^#+ ).*/gm)
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

test("every link in the manual leads to a file, and to a heading that it has", () => {
  const broken = globSync(["*.md", "docs/*.md", "chaos/*.md", "examples/*/*.md"]).flatMap((page) =>
    [...read(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)]*))?/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor))
          ? []
          : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
