import { test as base } from "@playwright/test";
import type { KitOptions } from "./connection.ts";
import { createKit, type Kit } from "./kit.ts";

export type PostproofFixtures = { postproof: Kit; postproofOptions: KitOptions };

/** Playwright's `test` with the `postproof` fixture. `mergeTests` joins it with fixtures of your own. */
export const test = base.extend<PostproofFixtures>({
  postproofOptions: [{}, { option: true }],
  async postproof({ postproofOptions }, use, testInfo) {
    const kit = createKit(postproofOptions);
    await use(kit);
    if (testInfo.status !== "passed" && testInfo.status !== "skipped") {
      const body = await kit.timeline().catch((error) => `The timeline could not be read: ${error.message}`);
      await testInfo.attach("postproof-timeline", { body, contentType: "text/plain" });
    }
    await kit.dispose();
  },
});
