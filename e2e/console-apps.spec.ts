import { createKit, expect } from "../lib/testing/index.ts";
import { enter, expectAccessible, signIn, test } from "./support/console.ts";
import { expectPage, ownStack, press } from "./support/pages.ts";

test.describe("with two apps", () => {
  // One stack serves both tests.
  test.describe.configure({ mode: "default" });
  test.slow();

  const running = new AsyncDisposableStack();
  let own = null;
  test.beforeAll(async () => {
    own = await ownStack(running, { POSTPROOF_APPS: "blog", BLOG__POSTPROOF_APP_NAME: "Oak Blog" });
  });
  test.afterAll(() => running.disposeAsync());

  test("staff see each app as its people do, and give it a key for one job", async ({ page }) => {
    await signIn(page, own.newKit(), "admin", "/admin/apps");
    await page.getByLabel("App", { exact: true }).selectOption("blog");
    await expect(page.getByRole("row", { name: "BLOG__POSTPROOF_APP_NAME" })).toContainText("Oak Blog");
    await expect(page.getByRole("table", { name: "Routes" })).toContainText("in service");
    await page.getByLabel("Language").selectOption("German");
    for (const title of ["The mail", "The page"]) {
      await expect(page.getByTitle(title).contentFrame().locator("html[lang=de]")).toContainText("Oak Blog");
    }

    await own.newKit().request({ email: "ann@shop.test" });
    await createKit({ env: own.stack.env, app: "blog" }).request({ email: "bo@blog.test" });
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
    await page.goto("about:blank");
  });

  test("an admin limits a person to one app", async ({ page }) => {
    const kit = own.newKit();
    const person = await kit.addStaff("support");
    await signIn(page, kit, "admin", "/admin/staff");
    const row = page.getByRole("row", { name: person.email });
    await row.getByRole("button", { name: "Change role" }).click();
    await page.getByLabel("All apps, including future ones").uncheck();
    await page.getByLabel("blog").check();
    await expectAccessible(page);
    await page.getByRole("dialog").getByRole("button", { name: "Change role" }).click();
    await expect(row).toContainText("support for blog");

    await press(page, "Sign out");
    await enter(page, person);
    for (const name of ["Overview", "Abuse"]) {
      await page.getByRole("link", { name }).click();
      await expectPage(page, name);
      await expect(page.getByText(/^(Queue depth|Spent budgets)$/).first()).toBeVisible();
    }
    await page.goto("about:blank");
  });
});

test("an installation with one app has no app to pick", async ({ page, postproof }) => {
  await signIn(page, postproof, "viewer", "/admin/apps");
  await expect(page.getByRole("table", { name: "Settings" })).toContainText("5/15m,20/24h");
  await expect(page.getByLabel("App", { exact: true })).toHaveCount(0);
});

test("an installation with one app has no app to limit a person to", async ({ page, postproof }) => {
  await signIn(page, postproof, "admin", "/admin/staff");
  await press(page, "Add a person");
  await expect(page.getByRole("dialog").getByLabel("Role")).toBeVisible();
  await expect(page.getByRole("group", { name: "Apps" })).toBeHidden();
});
