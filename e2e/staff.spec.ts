import { URI } from "otpauth";
import { expect } from "../lib/testing/index.ts";
import { startIdentityProvider } from "../test/support/identity-provider.ts";
import { ask, enter, expectAccessible, signIn, test } from "./support/console.ts";
import { expectPage, ownStack, press } from "./support/pages.ts";

/** Calls the console as another admin, in a browser of their own. */
async function anotherAdmin(request, kit) {
  async function send(method, path, data = undefined) {
    const response = await request.fetch(`${kit.url}/admin/api/${path}`, {
      method,
      data,
      headers: { origin: kit.url },
    });
    await expect(response).toBeOK();
    return response.json();
  }
  await send("POST", "auth/sign-in/email", await kit.addStaff("admin"));
  return send;
}

async function givePassword(page, { email, password }) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await press(page, "Sign in");
}

async function giveCode(page, code, button = "Continue") {
  await page.getByRole("textbox", { name: "Code" }).fill(code);
  await press(page, button);
}

async function enrol(page, password) {
  await ask(page, "Set up", { Password: password });
  const totp = URI.parse(`otpauth://totp/x?secret=${await page.locator("dd code").textContent()}`);
  await expectAccessible(page);
  const used = totp.generate();
  await giveCode(page, used, "Turn on");
  return { used, next: totp.generate({ timestamp: Date.now() + 30_000 }) };
}

const alertOn = (page) => page.getByRole("main").getByRole("alert");

test("a person turns TOTP on, is then asked for a fresh code, and renews the backup codes", async ({
  page,
  postproof: kit,
}) => {
  const person = await signIn(page, kit, "viewer", "/admin/account");
  const { used, next } = await enrol(page, person.password);
  await expect(page.getByText("You have 10 backup codes left.")).toBeVisible();
  await ask(page, "New backup codes", { Password: person.password });
  const [backupCode] = (await page.locator("code.lines").textContent()).split("\n");

  await press(page, "Sign out");
  await givePassword(page, person);
  await giveCode(page, used);
  await expect(alertOn(page)).toContainText("That code has been used");
  await giveCode(page, next.replace(/^.../, "$& "));
  await expectPage(page, "Activity");

  // An open page would reload itself as its session ends, and could cut the next navigation short.
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto("/admin/account");
  await givePassword(page, person);
  await expectPage(page, "One more step");
  await page.context().clearCookies();
  await giveCode(page, backupCode);
  await expect(alertOn(page)).toHaveText("That step has expired. Sign in again.");
  await givePassword(page, person);
  await giveCode(page, backupCode);
  await expect(page.getByText("You have 9 backup codes left.")).toBeVisible();
});

test("a required second factor and a failed single sign-on both keep the shared link", async ({ page }) => {
  test.slow();
  await using running = new AsyncDisposableStack();
  const provider = running.adopt(await startIdentityProvider(), ({ stop }) => stop());
  const { newKit } = await ownStack(running, {
    ...provider.settings,
    POSTPROOF_REQUIRE_SECOND_FACTOR: "true",
  });
  const kit = newKit();
  const [person, link] = [await kit.addStaff("viewer"), `${kit.url}/admin?q=signup-1`];

  provider.says("00u1", { email: "stranger@staff.test", email_verified: true });
  await page.goto(link);
  await press(page, "Use single sign-on");
  await expect(alertOn(page)).toContainText("is not on the staff");
  await expect(page).toHaveURL(link);
  await givePassword(page, person);
  await expectPage(page, "This console needs a second factor");
  await enrol(page, person.password);
  await expect(page.getByRole("searchbox")).toHaveValue("signup-1");
});

test("a reset link comes into view, and its page names the account and follows the link", async ({
  page,
  request,
  postproof: kit,
}) => {
  const send = await anotherAdmin(request, kit);
  const [first, second] = [`zy-${kit.userId}@staff.test`, `zz-${kit.userId}@staff.test`];
  const { link: firstLink } = await send("POST", "staff", { email: first, role: "viewer" });
  const { link: replaced } = await send("POST", "staff", { email: second, role: "viewer" });
  await page.setViewportSize({ width: 375, height: 500 });
  const admin = await signIn(page, kit, "admin", "/admin/staff");
  await expect(page.getByRole("row", { name: admin.email })).toContainText("Only another admin");
  await page.getByRole("row", { name: second }).getByRole("button", { name: "Reset" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Reset" }).click();
  await expect(page.getByText(/set-password#/)).toBeInViewport({ ratio: 1 });
  const secondLink = await page.getByText(/set-password#/).textContent();

  await page.goto(replaced);
  await expectPage(page, "This link does not work");
  for (const [link, email] of [
    [firstLink, first],
    [secondLink, second],
  ]) {
    await page.goto(link);
    await expect(page.getByLabel("Account")).toHaveValue(email);
    await page.getByLabel("Password").fill("chosen by the person");
    await press(page, "Set password");
    await expect(page.getByText(`It is for ${email}.`)).toBeVisible();
  }
  await page.goto(firstLink);
  await expectPage(page, "This link does not work");
  await expectAccessible(page);
});

test("an open tab follows a lower role, and an ended session leads to the sign-in form", async ({
  page,
  request,
  postproof: kit,
}) => {
  const send = await anotherAdmin(request, kit);
  const person = await signIn(page, kit, "admin", "/admin/staff");
  await expect(page.getByRole("button", { name: "Add a person" })).toBeVisible();
  await send("PATCH", "staff", { email: person.email, role: "viewer" });
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await expect(page.getByText("An admin has changed your role to viewer.")).toBeVisible();
  await expectPage(page, "This page needs the admin role");
  await expect(page.getByRole("link", { name: "Keys" })).toBeHidden();

  await page.goto("/admin/account");
  await page.getByRole("button", { name: "Change password" }).click();
  await page.getByLabel("Current password").fill(person.password);
  await page.getByLabel("New password").fill("another long password");
  // It ends while the call is on its way, so that no refresh of the page notices first.
  await page.route("**/change-password", async (route) => {
    await page.request.post("/admin/api/auth/sign-out", { data: {}, headers: { origin: kit.url } });
    await route.continue();
  });
  await page.getByLabel("New password").press("Enter");
  await expect(alertOn(page)).toHaveText("Your session has ended. Sign in again.");
  await enter(page, person);
  await expectPage(page, "Account");
});

test("the audit log filters by person and day, and breaks no short word", async ({
  page,
  request,
  postproof: kit,
}) => {
  const send = await anotherAdmin(request, kit);
  const { email } = await kit.addStaff("viewer");
  await send("PATCH", "staff", { email, role: "support" });
  await kit.request();
  const { id } = await kit.waitForEvent("delivery.sent");
  await send("POST", "actions/resend", {
    attempt_id: id,
    reason: `${"asked twice ".repeat(12)}${"x".repeat(150)}`,
  });

  await page.setViewportSize({ width: 1024, height: 800 });
  await signIn(page, kit, "admin", "/admin/audit");
  await expect(page.getByRole("cell", { name: "viewer → support" }).first()).toBeVisible();
  const broken = await page.getByRole("cell").evaluateAll((cells) =>
    cells.flatMap(({ firstChild: text }) =>
      [...(text?.nodeValue ?? "").matchAll(/(?<=^| )\w{1,10}(?= |$)/g)].flatMap(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        return range.getClientRects().length > 1 ? word : [];
      }),
    ),
  );
  expect(broken).toEqual([]);
  const overflow = (table) => table.offsetWidth - table.parentElement.clientWidth;
  expect(await page.getByRole("table").evaluate(overflow)).toBeLessThan(0);

  const rows = page.locator("tbody tr");
  await page.getByLabel("Attempt").fill(id);
  await press(page, "Filter");
  await expect(rows).toHaveText([/verification.resend/]);
  await page.getByLabel("Attempt").clear();
  await page.getByLabel("Person").fill(email.toUpperCase());
  await page.getByLabel("Until").fill(new Date().toLocaleDateString("sv"));
  await press(page, "Filter");
  await page.reload();
  await expect(rows).toHaveText([/staff.change_role/, /staff.add/]);
  await page.getByLabel("Until").fill("2020-01-01");
  await press(page, "Filter");
  await expect(page.getByText("No entry passes these filters.")).toBeVisible();
});
