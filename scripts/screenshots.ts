// Makes docs/images from the running product: `npm run screenshots`, or with the names of some sets.
import { readdirSync } from "node:fs";
import { chromium } from "@playwright/test";
import { browserOnPath } from "./browser.ts";

const given = process.argv.slice(2);
const all = readdirSync(new URL("screenshots", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));

await using browser = await chromium.launch({ executablePath: browserOnPath() });
for (const name of given.length > 0 ? given : all) {
  const { shoot } = await import(`./screenshots/${name}.ts`);
  await shoot(browser);
}
