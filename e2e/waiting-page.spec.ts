import { expect } from "../lib/testing/index.ts";
import {
  anotherCode,
  confirmByLink,
  eventsOf,
  expectPage,
  nextMail,
  press,
  submitAddress,
  submitCode,
  test,
} from "./support/pages.ts";

test("the waiting page outlasts a lost connection, notices expiry, and starts afresh", async ({
  page,
  postproof,
}) => {
  await page.route("**/api/**", (route) => route.abort(), { times: 1 });
  await submitAddress(page, postproof.email);
  await nextMail(postproof);
  await postproof.expire();
  await expectPage(page, "This request has expired");
  await press(page, "Send a new email");
  await submitCode(page, (await nextMail(postproof)).code);
  await expectPage(page, "Email verified");
});

test("send again counts down: briefly after each mail, then until the budget reopens", async ({
  page,
  postproof,
}) => {
  await page.clock.install();
  await submitAddress(page, postproof.email);
  const button = page.getByRole("button", { name: "Send again" });
  for (const wait of [/\(0:\d\d\)/, /\(0:\d\d\)/, /\([345]:\d\d\)/]) {
    await Promise.all([page.waitForEvent("load"), button.click()]);
    await expect(button).toHaveText(wait);
    await expect(button).toBeDisabled();
    await page.clock.fastForward("05:01");
    await expect(button).toHaveText("Send again");
    await expect(button).toBeEnabled();
  }
});

test("a double click spends one try of a code", async ({ page, postproof }) => {
  await submitAddress(page, postproof.email);
  const mail = await nextMail(postproof);
  await page.getByLabel("6-digit code").fill(anotherCode(mail.code));
  await page.getByRole("button", { name: "Verify" }).dblclick();
  await expect(page.getByRole("alert")).toBeVisible();
  const rejections = await eventsOf(postproof, mail.attempt, "token.rejected");
  expect(rejections.filter(({ reason }) => reason === "wrong_code")).toHaveLength(1);
});

test("when the code budget is spent, the page says that the link still works, and it does", async ({
  page,
  postproof,
}) => {
  await submitAddress(page, postproof.email);
  const mail = await nextMail(postproof);
  for (const code of [...Array(5).fill(anotherCode(mail.code)), mail.code]) await submitCode(page, code);
  await expect(page.getByRole("alert")).toHaveText(/The link in the email still works.* in 1\d minutes/);
  await confirmByLink(page, mail);
  await expectPage(page, "Email verified");
});

test("on a phone, a long address wraps before its @, and a longer domain before a dot", async ({
  page,
  postproof,
}) => {
  await page.setViewportSize({ width: 320, height: 640 });
  for (const domain of ["a-box.example.test", "undergraduates.long-university.example.test"]) {
    const email = `${postproof.userId}@${domain}`;
    await submitAddress(page, email);
    const shown = await page.locator("#sent strong").evaluate((address) => {
      const byHeight = new Map();
      const walker = document.createTreeWalker(address, NodeFilter.SHOW_TEXT);
      for (let text = walker.nextNode(); text; text = walker.nextNode()) {
        const range = new Range();
        range.selectNode(text);
        for (const { top } of range.getClientRects())
          byHeight.set(top, (byHeight.get(top) ?? "") + text.data);
      }
      return [...byHeight.values()];
    });
    // A part that is broken would show on two lines.
    expect(shown.join("")).toBe(email);
    expect(shown[0]).toBe(postproof.userId);
  }
});
