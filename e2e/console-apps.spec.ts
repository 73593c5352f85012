import { createKit, expect } from "../lib/testing/index.ts";
import { expectAccessible, signIn, test } from "./support/console.ts";
import { ownStack } from "./support/pages.ts";

test("staff see each app as its people do, and give it a key for one job", async ({ page }, {
  outputDir,
}) => {
  test.slow();
  await using running = new AsyncDisposableStack();
  const { stack, newKit } = await ownStack(running, {
    POSTPROOF_APPS: "blog",
    BLOG__POSTPROOF_APP_NAME: "Oak Blog",
  });
  await signIn(page, newKit(), "admin", "/admin/apps");
  await page.getByLabel("App", { exact: true }).selectOption("blog");
  await expect(page.getByRole("row", { name: "BLOG__POSTPROOF_APP_NAME" })).toContainText("Oak Blog");
  await expect(page.getByRole("table", { name: "Routes" })).toContainText("in service");
  await page.getByLabel("Language").selectOption("German");
  for (const title of ["The mail", "The page"]) {
    await expect(page.getByTitle(title).contentFrame().locator("html[lang=de]")).toContainText("Oak Blog");
  }
  await page.screenshot({ path: `${outputDir}/apps.png`, fullPage: true });

  await newKit().request({ email: "ann@shop.test" });
  await createKit({ env: stack.env, app: "blog" }).request({ email: "bo@blog.test" });
  const filterByBlog = async (name, table) => {
    await page.getByRole("link", { name, exact: true }).click();
    const rows = page.getByRole("table", { name: table }).getByRole("link");
    await expect(rows).toHaveCount(2);
    await page.getByLabel("App", { exact: true }).selectOption("blog");
    await page.reload();
    await expect(rows).toHaveText([/blog\.test/]);
  };
  await filterByBlog("Activity", "Attempts");
  await filterByBlog("Overview", "Verifications by domain");
  await filterByBlog("Abuse", "Busiest domains");

  await page.getByRole("link", { name: "Keys" }).click();
  await page.getByRole("button", { name: "Create a key" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("reader");
  await dialog.getByLabel("App").selectOption("blog");
  for (const scope of await dialog.getByRole("checkbox").all()) await scope.uncheck();
  await dialog.getByRole("button", { name: "Create" }).click();
  await expect(dialog.getByRole("alert")).toHaveText("Tick at least one scope.");
  await dialog.getByLabel("history").check();
  await dialog.getByRole("button", { name: "Create" }).click();
  await expect(page.getByRole("row", { name: "reader" })).toContainText(/blog.*history.*no use recorded/);
  await expectAccessible(page);
  await page.screenshot({ path: `${outputDir}/keys.png` });
  await page.goto("about:blank");
});

test("an installation with one app has no app to pick", async ({ page, postproof }) => {
  await signIn(page, postproof, "viewer", "/admin/apps");
  await expect(page.getByRole("table", { name: "Settings" })).toContainText("5/15m,20/24h");
  await expect(page.getByLabel("App", { exact: true })).toHaveCount(0);
});
