import { readFileSync } from "node:fs";

const SOURCE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** Each of axe's rules that the page breaks, with the markup at fault. `options` go to `axe.run`. */
export async function violationsOn(page, options = {}) {
  // To load axe costs more than to run it, so a document keeps its copy.
  for (const frame of page.frames()) {
    if (!(await frame.evaluate(() => "axe" in window))) await frame.evaluate(SOURCE);
  }
  return page.evaluate(async (options) => {
    const { violations } = await window.axe.run({ ...options, resultTypes: ["violations"] });
    return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`);
  }, options);
}
