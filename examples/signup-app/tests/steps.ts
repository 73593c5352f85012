import { randomInt } from "node:crypto";
import type { Page } from "@playwright/test";
import { test as base, expect, type Kit } from "postproof/testing";

export const test = base.extend<{ phone: Page }>({
  // Better Auth limits sign-ups per IP address, so each test comes from its own.
  // biome-ignore lint/correctness/noEmptyPattern: Playwright asks for this form.
  extraHTTPHeaders: ({}, use) => use({ "x-forwarded-for": `10.${randomInt(256)}.${randomInt(256)}.1` }),
  /** Another device, with no cookies. */
  async phone({ browser }, use) {
    const context = await browser.newContext();
    await use(await context.newPage());
    await context.close();
  },
});

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

export const expectText = (page: Page, text: string) => expect(page.getByText(text).first()).toBeVisible();

export async function submitAccount(page: Page, button: "Sign up" | "Sign in", email: string) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill("correct horse battery");
  await press(page, button);
}

/** Opens a page, and waits until its scripts have come. */
export const open = (page: Page, path: string) => page.goto(path, { waitUntil: "networkidle" });

export async function signUp(page: Page, email: string) {
  await open(page, "/sign-up");
  await page.getByLabel("Name").fill("Jo");
  await submitAccount(page, "Sign up", email);
  await expectText(page, `Look for an email to ${email}`);
}

export async function enterCode(page: Page, code: string) {
  await page.getByLabel("6-digit code").fill(code);
  await press(page, "Confirm");
}

export async function useLink(page: Page, link: string) {
  await page.goto(link);
  await page.getByRole("button", { name: /Confirm|it is me/ }).click();
}

export async function join(page: Page, postproof: Kit) {
  await signUp(page, postproof.email);
  await enterCode(page, (await postproof.waitForMail()).code);
  await expectText(page, `${postproof.email} is verified`);
  await page.waitForLoadState("networkidle");
}
