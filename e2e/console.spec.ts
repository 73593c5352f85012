import { readFile } from "node:fs/promises";
import { expect } from "../lib/testing/index.ts";
import { ask, enter, expectAccessible, expectDiagnosis, searchFor, signIn, test } from "./support/console.ts";
import { expectPage, press } from "./support/pages.ts";

const MARKUP = '<img src=x onerror="document.title=1">';

test("a typed address goes into no URL, and a user ID that is one is masked", async ({
  page,
  postproof: kit,
}) => {
  await kit.waitForMail(await kit.request({ user_id: kit.email }));
  await signIn(page, kit, "viewer");
  const urls = [];
  page.on("request", (request) => urls.push(request.url(), request.headers().referer));
  await searchFor(page, `  ${kit.email.toUpperCase()} `);
  await expect(page.getByRole("region", { name: "User" })).toContainText("User IDt***@example.test");
  await expect(page.getByRole("button", { name: "Resend" })).toBeHidden();

  await page.getByRole("table").getByRole("link").click();
  await expectPage(page, "t***@example.test");
  await page.goBack();
  await expect(page.getByText(/^Matched by/)).toBeVisible();
  const downloading = page.waitForEvent("download");
  await press(page, "Export CSV");
  expect(await readFile(await (await downloading).path(), "utf8")).toMatch(
    /^\ufeff.*\r\n.*"t\*\*\*@example.test","sent".*\r\n$/,
  );
  expect([...urls, page.url()].join().toLowerCase()).not.toContain(kit.email.split("@")[0]);

  await page.goto(`/admin?q=${kit.email}`);
  await expectDiagnosis(page, "Accepted but never opened");
  await expect(page).toHaveURL(/\/admin\?q=(address|user)%3A[\w-]{36}$/);
});

test("markup stays text, and the attempt page is accessible", async ({ page, postproof: kit }) => {
  await kit.setFault({ kind: "reject", reply: `552 5.2.2 Mailbox full: <${kit.email}> ${MARKUP}` });
  await kit.request({ user_id: MARKUP + kit.userId });
  const { id } = await kit.waitForEvent("delivery.failed");
  await signIn(page, kit, "support", `/admin/attempts/${id}`);
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(`<***@example.test> ${MARKUP}`);
  await expect(page.getByRole("region", { name: "User" })).toContainText(MARKUP);
  await expect(page.locator("img")).toHaveCount(0);
  await ask(page, "Resend");
  await expect(page.getByRole("region", { name: "Mail 2", exact: true })).toBeVisible();
  await expectAccessible(page);
  await ask(page, "Cancel verification");
  await expectDiagnosis(page, "Cancelled");
});

test("the list filters, refreshes by itself, and has its loading, empty and error states", async ({
  page,
  postproof: kit,
}) => {
  const domain = `${kit.userId}.example.test`;
  const held = Promise.withResolvers();
  await page.route("**/api/search", (route) => held.promise.then(() => route.abort()));
  await signIn(page, kit, "viewer", `/admin?domain=${domain}`);
  await expect(page.getByRole("status", { name: "Loading" })).toBeVisible();
  held.resolve();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("cannot be reached");
  await page.unrouteAll();
  await expect(page.getByText("Nothing passes these filters")).toBeVisible();

  await kit.request({ email: `fay@${domain}` });
  await expect(page.getByRole("row").nth(1)).toContainText(`f***@${domain}signupsent`);
  await expectAccessible(page);
  await page.getByLabel("Status").selectOption("failed");
  await expect(page.getByText("Nothing passes these filters")).toBeVisible();
  await page.goto("/admin?q=nobody-has-this");
  await expect(page.getByText("Nothing found")).toBeVisible();
});

test("the overview and the abuse view show what happened, accessibly", async ({ page, postproof: kit }) => {
  test.slow();
  const { token, link } = await kit.waitForMail(await kit.request());
  await kit.client.confirm({ token });
  await fetch(link);
  const domain = `${kit.userId}.example.test`;
  await kit.setFault({ kind: "reject" }, `jo@${domain}`);
  for (let time = 0; time < 12; time++) await kit.request({ email: `jo@${domain}` }).catch(() => {});
  await Promise.allSettled(Array.from({ length: 40 }, () => kit.client.confirm({ token: "made up" })));

  await signIn(page, kit, "viewer", "/admin/overview");
  const card = (name) => page.getByRole("region", { name, exact: true });
  await expect(card("Mail")).toContainText(/Requested [1-9].*Sent [1-9].*Confirmed [1-9]/);
  await expect(card("Failures")).toContainText(/Database 0.*Provider [1-9].*Invalid token [1-9]/);
  await expect(card("Time to confirm")).toContainText("Half ≤");
  await expect(card("Worst recipient domains")).toContainText(domain);
  await expect(card("Where people are lost, by purpose")).toContainText(/signup[1-9]/);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Abuse" }).click();
  await expect(card("Spent budgets")).toContainText("Mail to one address, with a key");
  await expect(card("Bad tokens")).toContainText(/Used or expired [1-9]/);
  await expect(card("Busiest addresses")).toContainText(`j***@${domain}57`);
  await expect(card("Bursts of bad tokens").getByRole("table")).toBeVisible();
  await expectAccessible(page);
});

test("an admin invites a person, makes a key, and reads it all in the audit log", async ({
  page,
  postproof: kit,
}) => {
  test.slow();
  const admin = await signIn(page, kit, "admin", "/admin/keys");
  // Not a random name: one with six digits in a row is refused, as a possible code.
  const name = "billing service";
  await ask(page, "Create a key", { Name: name });
  const key = await page.getByText(/^pp_\w{48}$/).textContent();
  const callWithKey = async () =>
    (
      await fetch(`${kit.url}/api/v1/attempts?correlation_id=x`, {
        headers: { authorization: `Bearer ${key}` },
      })
    ).status;
  expect(await callWithKey()).toBe(200);
  await expectAccessible(page);
  await page.getByRole("row", { name }).getByRole("button").click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByRole("row", { name })).toContainText("revoked");
  expect(await callWithKey()).toBe(401);

  const invited = { email: `${kit.userId}@staff.test`, password: "chosen by the person" };
  await page.getByRole("link", { name: "Staff" }).click();
  await ask(page, "Add a person", { Email: invited.email });
  const link = await page.getByText(/set-password#/).textContent();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByRole("row", { name: admin.email })).toContainText([
    "staff.add",
    "key.revoke",
    "key.create",
    "staff.sign_in",
  ]);
  await expectAccessible(page);

  await press(page, "Sign out");
  await expectPage(page, "Sign in to the console");
  await expectAccessible(page);
  await page.goto(link);
  await page.getByLabel("Password").fill(invited.password);
  await press(page, "Set password");
  await page.getByRole("link", { name: "sign in" }).click();
  await enter(page, invited);
  await page.goto("/admin/audit");
  await expectPage(page, "This page needs the admin role");
});
