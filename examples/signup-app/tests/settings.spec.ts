import type { Page } from "@playwright/test";
import { expect, type Kit } from "postproof/testing";
import { enterCode, expectText, join, press, test, useLink } from "./steps";

test.beforeEach(({ page, postproof }) => join(page, postproof));

async function askForChange(page: Page, postproof: Kit) {
  const email = postproof.newEmail();
  await page.getByLabel("New address").fill(email);
  await press(page, "Change address");
  await enterCode(page, (await postproof.waitForMail()).code);
  await expectText(page, `Look for an email to ${email}`);
  return { email, mail: await postproof.waitForMail(email) };
}

test("the address changes once the new one is proven", async ({ page, phone, postproof }) => {
  const mistyped = await askForChange(page, postproof);
  await press(page, "Wrong address?");
  const { email, mail } = await askForChange(page, postproof);
  await expect(postproof.client.confirm({ token: mistyped.mail.token })).rejects.toThrow(
    "invalid_or_expired",
  );
  await expectText(page, `${postproof.email} is verified`);
  await useLink(phone, mail.link);
  await expectText(page, `${email} is verified`);
});

test("each download needs its own proof", async ({ page, phone, postproof }) => {
  await press(page, "Download your data");
  const mail = await postproof.waitForMail();
  expect(mail.text).toContain("Download your data");
  const download = page.waitForEvent("download");
  await useLink(phone, mail.link);
  await expectText(phone, "go back to the page where you began");
  expect((await download).suggestedFilename()).toBe("acme.json");
  expect((await page.request.post("/api/export")).status()).toBe(403);
});

test("deleting the account erases it in Postproof", async ({ page, postproof }) => {
  await press(page, "Delete your account");
  await enterCode(page, (await postproof.waitForMail()).code);
  await expectText(page, "Your account is deleted");
  expect((await postproof.client.attempts({ email: postproof.email })).attempts).toEqual([]);
});
