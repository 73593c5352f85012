import { expect } from "../lib/testing/index.ts";
import { nextMail, press, submitAddress, test } from "./support/pages.ts";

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
