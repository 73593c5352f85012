import { readFile } from "node:fs/promises";
import { expect } from "../lib/testing/index.ts";
import { enter, expectDiagnosis, searchFor, signIn, test } from "./support/console.ts";
import { expectPage, press } from "./support/pages.ts";

const rowsOn = (page) => page.getByRole("table", { name: "Attempts" }).getByRole("link");

test("a view survives reload, Back and signing in again, and no secret reaches a URL", async ({
  page,
  postproof: kit,
}) => {
  test.slow();
  const { link, token, code } = await kit.waitForMail(await kit.request({ method: "both" }));
  const domain = `${kit.userId}.example.test`;
  await Promise.all(Array.from({ length: 51 }, (_, n) => kit.request({ email: `p${n}@${domain}` })));
  const person = await signIn(page, kit, "viewer");
  const urls = [];
  page.on("framenavigated", (frame) => urls.push(frame.url()));

  await searchFor(page, code);
  await expect(page.getByText("Nothing found")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Type the search again")).toBeVisible();
  await page.getByLabel("Domain").fill(link);
  await page.getByLabel("Domain").press("Enter");
  await page.getByLabel("Domain").clear();
  await searchFor(page, link);
  await expect(page.getByText("Matched by link.")).toBeVisible();

  await searchFor(page, `Email: ${kit.email}`);
  await expect(page).toHaveURL(/q=address/);
  await page.context().clearCookies();
  await enter(page, person);
  await expect(page.getByText("Matched by same address.")).toBeVisible();
  await expect(rowsOn(page)).toHaveCount(1);

  const minute = await page
    .locator("time")
    .first()
    .evaluate(({ dateTime }) => new Date(dateTime).toLocaleString("sv").replace(" ", "T").slice(0, 16));
  await page.getByLabel("Time", { exact: true }).selectOption("between");
  await page.getByLabel("From").fill(minute);
  await page.getByLabel("Until").fill(minute);
  await press(page, "Search");
  await expect(page).toHaveURL(/until=/);
  await expect(rowsOn(page)).toHaveCount(1);

  await page.goto("/admin");
  await page.getByLabel("Domain").fill(domain);
  const downloading = page.waitForEvent("download");
  await press(page, "Export CSV");
  expect((await readFile(await (await downloading).path(), "utf8")).trim().split("\n")).toHaveLength(52);
  await press(page, "Older");
  await expect(rowsOn(page)).toHaveCount(1);
  await page.reload();
  await expect(rowsOn(page)).toHaveCount(1);
  await page.goBack();
  await expect(rowsOn(page)).toHaveCount(50);
  await expect(page.getByLabel("App", { exact: true })).toBeHidden();
  for (const secret of [code, token, kit.email.split("@")[0]]) expect(urls.join()).not.toContain(secret);
});

test("a dialog keeps its reason while mail comes, and the answer keeps the focus", async ({
  page,
  postproof: kit,
}) => {
  await kit.waitForMail(await kit.request());
  await signIn(page, kit);
  await searchFor(page, kit.email);
  await press(page, "Cancel verification");
  await page.getByLabel("Reason").fill("Ticket 12");
  await kit.request();
  await expect(
    page.getByRole("table", { name: "Attempts", includeHidden: true }).locator("tbody tr"),
  ).toHaveCount(2);
  await expect(page.getByLabel("Reason")).toHaveValue("Ticket 12");
  await page.getByLabel("Reason").press("Enter");
  const answer = page.getByRole("status", { name: "Answer" });
  await expect(answer).toBeFocused();
  await expect(rowsOn(page).last().locator("../..")).toContainText("Cancelled");
  await expectDiagnosis(page, "Accepted but never opened");
  await expect(answer).toHaveText("The verification was cancelled.");
  await expect(answer).toBeInViewport();
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Copy link" })).toBeFocused();
});

test("a mistyped address in the console gets the console's own page, which leads back", async ({ page }) => {
  expect((await page.request.post("/admin/api/overveiw")).status()).toBe(404);
  expect((await page.goto("/admin/overveiw")).status()).toBe(404);
  await expectPage(page, "Page not found");
  await expect(page.locator(".card")).toHaveCSS("border-top-style", "solid");
  await page.getByRole("link", { name: "Go to the console" }).click();
  await expectPage(page, "Sign in to the console");
});
