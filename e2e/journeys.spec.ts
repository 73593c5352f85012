import { expect } from "../lib/testing/index.ts";
import {
  anotherCode,
  confirmByLink,
  eventsOf,
  expectPage,
  expectSent,
  nextMail,
  press,
  submitAddress,
  submitCode,
  test,
} from "./support/pages.ts";

for (const javaScriptEnabled of [true, false]) {
  test.describe(`with JavaScript ${javaScriptEnabled ? "on" : "off"}`, () => {
    test.use({ javaScriptEnabled });

    test("the link, by keyboard alone; then a reload and a later visit", async ({ page, postproof }) => {
      await page.goto("/");
      await expect(page.getByLabel("Email address")).toBeFocused();
      await page.keyboard.type(`${postproof.email}\n`);
      await expectPage(page, "Check your inbox");
      await expect(page.getByText(postproof.email)).toBeVisible();
      const mail = await nextMail(postproof);
      await expect(page.getByRole("contentinfo")).toHaveText(`Reference: ${mail.attempt.correlation_id}`);

      await expectSent(page);
      await page.goto(mail.link);
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await expectPage(page, "Email verified");
      expect(page.url()).not.toContain(mail.token);
      await page.reload();
      await expectPage(page, "Email verified");
      await page.goto(mail.link);
      await expectPage(page, "Already verified");
      expect(await eventsOf(postproof, mail.attempt, "token.consumed")).toHaveLength(1);
    });

    test("the code: too short, wrong, then pasted with its sentence", async ({ page, postproof }) => {
      await submitAddress(page, postproof.email);
      const { code } = await nextMail(postproof);
      await expectSent(page);
      const field = page.getByLabel("6-digit code");
      await expect(field).toHaveAttribute("autocomplete", "one-time-code");
      await submitCode(page, code.slice(2));
      await expect(field).toHaveAccessibleDescription("Enter the 6 digits from the email.");
      await submitCode(page, anotherCode(code));
      await expect(field).toHaveAccessibleDescription(/That code is wrong/);
      await expect(field).toBeFocused();
      await page.keyboard.insertText(`Enter this code: ${code.slice(0, 3)}ー${code.slice(3)}\u00a0`);
      await page.keyboard.press("Enter");
      await expectPage(page, "Email verified");
    });

    test("send again, then the first mail is used", async ({ page, postproof }) => {
      await submitAddress(page, postproof.email);
      const first = await nextMail(postproof);
      await expectSent(page);
      await press(page, "Send again");
      await expect(page.getByText("We sent another email.")).toBeVisible();
      const second = await nextMail(postproof);
      expect(second.attempt.attempt_number).toBe(2);
      await submitCode(page, first.code);
      await expectPage(page, "Email verified");
      await page.goto(second.link);
      await expectPage(page, "Already verified");
    });

    test("an expired link leads to a new one", async ({ page, postproof }) => {
      await postproof.request();
      const old = await nextMail(postproof);
      await postproof.expire();
      await page.goto(old.link);
      await expectPage(page, "This link is invalid or has expired");
      await press(page, "Send a new link");
      await expectPage(page, "Check your inbox");
      await expectSent(page);
      await confirmByLink(page, await nextMail(postproof));
      await expectPage(page, "Email verified");
    });

    test("a refused address is corrected, and a mistyped one that was mailed is ended", async ({
      page,
      postproof,
    }) => {
      const [refused, mistyped] = [postproof.newEmail(), postproof.newEmail()];
      async function correct(wrong, next) {
        await press(page, "Wrong address?");
        await expect(page.getByLabel("Email address")).toHaveValue(wrong);
        expect(page.url()).not.toContain("example.test");
        await page.getByLabel("Email address").fill(next);
        await press(page, "Send verification email");
      }
      await postproof.setFault({ kind: "reject" }, refused);
      await submitAddress(page, refused);
      await expect(page.getByText(`We could not deliver to this address: ${refused}`)).toBeVisible();
      await expect(page.getByText(/We sent|spam|code/)).toHaveCount(0);
      await correct(refused, mistyped);
      await expectSent(page);
      const { link } = await postproof.waitForMail(mistyped);
      await correct(mistyped, postproof.email);
      await expectSent(page);
      await submitCode(page, (await nextMail(postproof)).code);
      await expectPage(page, "Email verified");
      await page.goto(link);
      await press(page, "Send a new link");
      await expectPage(page, "This link cannot be renewed");
    });

    test("delayed mail is called sent only once it is", async ({ page, postproof }) => {
      await postproof.setFault({ kind: "defer" });
      await submitAddress(page, postproof.email);
      await expectPage(page, "Your email is delayed");
      await Promise.all([page.waitForEvent("load"), press(page, "Send again")]);
      await expectPage(page, "Your email is delayed");
      await expect(page.getByText(/We sent|spam/)).toHaveCount(0);
      await page.getByLabel("6-digit code").fill("12");
      await postproof.clearFault();
      await expectSent(page);
      await expect(page).toHaveTitle(/^Check your inbox/);
      await expect(page.getByText("spam folder")).toBeVisible();
      await expect(page.getByText("another email")).toHaveCount(0);
      if (javaScriptEnabled) await expect(page.getByLabel("6-digit code")).toHaveValue("12");
    });

    test("a hint can be taken, or ignored", async ({ page, postproof }) => {
      const typed = postproof.email.replace("example.test", "example.con");
      const meant = postproof.email.replace("example.test", "example.com");
      for (const takesIt of [true, false]) {
        await page.goto("/");
        await page.getByLabel("Email address").fill(typed);
        if (!javaScriptEnabled) await press(page, "Send verification email");
        await expect(page.getByText(`Did you mean ${meant}?`)).toBeVisible();
        if (takesIt) await press(page, meant);
        if (javaScriptEnabled || !takesIt) await press(page, "Send verification email");
        await expectPage(page, "Check your inbox");
        await postproof.expectQueued(takesIt ? meant : typed);
        await expectSent(page);
      }
    });
  });
}
