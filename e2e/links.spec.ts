import { expect } from "../lib/testing/index.ts";
import {
  confirmByLink,
  eventsOf,
  expectPage,
  expectSent,
  nextMail,
  press,
  submitAddress,
  test,
} from "./support/pages.ts";

for (const javaScriptEnabled of [true, false]) {
  test(`a second device uses the link, and the first moves on ${javaScriptEnabled ? "by itself" : "when asked"}`, async ({
    browser,
    postproof,
  }) => {
    await using laptop = await browser.newPage({ javaScriptEnabled });
    await submitAddress(laptop, postproof.email);
    const mail = await nextMail(postproof);
    await expectSent(laptop);
    await using phone = await browser.newPage();
    await confirmByLink(phone, mail);
    await expectPage(phone, "Email verified");
    if (!javaScriptEnabled) await laptop.getByRole("link", { name: "I have opened the link" }).click();
    await expectPage(laptop, "Email verified");
  });
}

test("the same address twice: every page says that it is confirmed, and one request is verified", async ({
  page,
  context,
  postproof,
}) => {
  await submitAddress(page, postproof.email);
  const first = await nextMail(postproof);
  await submitAddress(page, postproof.email);
  const second = await nextMail(postproof);
  const [used, opened] = [await context.newPage(), await context.newPage()];
  await opened.goto(second.link);
  await confirmByLink(used, first);
  await expectPage(used, "Email verified");
  await press(opened, "Confirm email address");
  await used.goto(second.link);
  for (const tab of [page, used, opened]) await expectPage(tab, "This address is confirmed");
  expect((await postproof.client.status(second.attempt.request_id)).status).toBe("expired");
});

test("a scanner that comes first, and runs scripts, spends nothing", async ({ page, request, postproof }) => {
  await postproof.request();
  const mail = await nextMail(postproof);
  await expect(await request.head(mail.link)).toBeOK();
  await expect(await request.get(mail.link)).toBeOK();
  await page.goto(mail.link);
  await expect(page.locator("script")).toHaveCount(0);
  expect((await postproof.client.status(mail.attempt.request_id)).status).toBe("pending");

  await page.goto(`${mail.link}).?utm_source=tracker#top`);
  await page.getByRole("button", { name: "Confirm email address" }).dblclick();
  await expectPage(page, "Email verified");
  expect(await eventsOf(postproof, mail.attempt, "token.consumed")).toHaveLength(1);
});
