import { expect } from "../../lib/testing/index.ts";
import { violationsOn } from "./axe.ts";
import { test as base } from "./pages.ts";

// A whole address other than the sender's or a member of staff's, a token, a whole request ID, or a code as a value of its own.
const LEAK = /[\w+'-](?<!\bverify)@(?:[\w-]+\.)*example\.test|\b[0-9a-f]{40}\b|req_[0-9a-f]{32}|"\d{6}"/;

/** Every test fails if any answer that the console gave holds a secret. */
export const test = base.extend({
  async page({ page }, use) {
    const answers = [];
    page.on("response", (response) => {
      if (response.url().includes("/admin")) answers.push(response.text().catch(() => ""));
    });
    await use(page);
    await page.goto("about:blank");
    expect(answers.length).toBeGreaterThan(0);
    expect((await Promise.all(answers)).flatMap((text) => LEAK.exec(text) ?? [])).toEqual([]);
  },
});

export async function enter(page, { email, password }) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("navigation", { name: "Console" })).toBeVisible();
}

export async function signIn(page, kit, role = "support", path = "/admin") {
  const person = await kit.addStaff(role);
  await page.goto(kit.url + path);
  await enter(page, person);
  return person;
}

export async function searchFor(page, text) {
  await page.getByRole("searchbox").fill(text);
  await page.getByRole("searchbox").press("Enter");
}

export const diagnosisOn = (page) => page.getByRole("region", { name: /^Diagnosis/ }).first();
export const expectDiagnosis = (page, title) =>
  expect(diagnosisOn(page).getByRole("heading", { level: 2 })).toHaveText(title);

/** Presses a button, fills the dialog that it opens, and sends it. */
export async function ask(page, button, fields = { Reason: "ticket 12" }) {
  await page.getByRole("button", { name: button, exact: true }).first().click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await dialog.getByRole("button").first().click();
  await expect(dialog).toBeHidden();
}

/** In light on a desk, and in dark on a phone, where nothing may scroll sideways. */
export async function expectAccessible(page) {
  for (const [colorScheme, width] of [
    ["dark", 375],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth))
      .toBeLessThanOrEqual(width);
    expect(await violationsOn(page)).toEqual([]);
  }
}
