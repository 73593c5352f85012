import { expect } from "../lib/testing/index.ts";
import {
  anotherCode,
  expectPage,
  expectSent,
  nextMail,
  press,
  submitAddress,
  submitCode,
  test,
} from "./support/pages.ts";

const eventsOf = async (kit, { request_id }, type) =>
  (await kit.client.attempts({ request_id })).attempts
    .flatMap(({ events }) => events)
    .filter((event) => event.type === type);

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
      await page.goto((await nextMail(postproof)).link);
      await press(page, "Confirm email address");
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
      }
    });
  });
}

for (const javaScriptEnabled of [true, false]) {
  test(`a second device uses the link, and the first moves on ${javaScriptEnabled ? "by itself" : "when asked"}`, async ({
    browser,
    postproof,
  }) => {
    await using laptop = await browser.newPage({ javaScriptEnabled });
    await submitAddress(laptop, postproof.email);
    const mail = await nextMail(postproof);
    await using phone = await browser.newPage();
    await phone.goto(mail.link);
    await press(phone, "Confirm email address");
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
  await used.goto(first.link);
  await press(used, "Confirm email address");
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
  await page.goto(mail.link);
  await press(page, "Confirm email address");
  await expectPage(page, "Email verified");
});

test("a wrong address is named beside the field, and the right one is mailed as typed", async ({
  page,
  postproof,
}) => {
  const email = postproof.email.replace("@", "@straße.");
  await submitAddress(page, `Jo <${email}>`);
  const field = page.getByLabel("Email address");
  await expect(field).toHaveAccessibleDescription(/Enter the address alone/);
  await expect(field).toHaveValue(`Jo <${email}>`);
  await field.fill(email);
  await page.getByRole("button", { name: "Send verification email" }).dblclick();
  await expect(page.getByText(email)).toBeVisible();
  const mail = await postproof.expectExactlyOneMail(email);
  expect(mail.to).toEqual([email.replace("straße", "xn--strae-oqa")]);
  await press(page, "Wrong address?");
  await expect(field).toHaveValue(email);
  await page.reload();
  await expect(page).toHaveURL("/");
});

test.describe("in a browser set to Austrian German", () => {
  test.use({ locale: "de-AT" });

  test("pages and mail are German", async ({ page, postproof }) => {
    await page.goto("/");
    await expect(page.locator("html")).toHaveAttribute("lang", "de");
    await page.getByRole("textbox").fill(postproof.email);
    await page.keyboard.press("Enter");
    expect((await nextMail(postproof)).headers["content-language"]).toBe("de");
  });

  test("the request's locale wins", async ({ page, postproof }) => {
    await postproof.request({ locale: "AR_eg" });
    await page.goto((await nextMail(postproof)).link);
    await expect(page.locator("html[lang=ar][dir=rtl]")).toBeVisible();
  });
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
