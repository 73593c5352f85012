import { writeFile } from "node:fs/promises";
import { startPostgres } from "../cli/local/postgres.ts";
import { expect } from "../lib/testing/index.ts";
import { violationsOn } from "./support/axe.ts";
import {
  anotherCode,
  expectPage,
  nextMail,
  ownStack,
  press,
  submitAddress,
  submitCode,
  test,
} from "./support/pages.ts";

const RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];

test.use({ viewport: { width: 320, height: 640 } });
test.slow();

const expectNoSidewaysScroll = async (page) =>
  expect(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBe(320);

async function audit(page, title, rules = RULES) {
  if (title) await expectPage(page, title);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    expect(await violationsOn(page, { runOnly: rules }), `${title}, ${colorScheme}`).toEqual([]);
  }
  await expectNoSidewaysScroll(page);
}

test("the audit finds a fault that shows in one colour scheme alone", async ({ page }) => {
  await page.setContent(`<html lang="en"><title>Pale</title><main><h1>Pale</h1></main>
    <style>@media (prefers-color-scheme: dark) { h1 { color: #eee } }</style>`);
  await expect(audit(page, "Pale")).rejects.toThrow(/Pale, dark.*color-contrast: <h1>/s);
});

test("the form and the pages of a link", async ({ page, postproof }) => {
  await page.goto("/");
  await audit(page, "Verify your email address");
  await submitAddress(page, `${"a-long-name.".repeat(4)}jo@gmailcom`);
  await expect(page.getByText("Did you mean")).toBeVisible();
  await expect(page.getByRole("alert")).toBeVisible();
  await audit(page, "Verify your email address");

  await postproof.request();
  const mail = await nextMail(postproof);
  await page.goto(mail.link.slice(0, -1));
  await audit(page, "This link is invalid or has expired");
  await press(page, "Send a new link");
  await audit(page, "This link cannot be renewed");
  await page.goto(mail.link);
  await audit(page, "Confirm your email address");
  await press(page, "Confirm");
  await audit(page, "Email verified");
  await page.goto(mail.link);
  await audit(page, "Already verified");
  await page.goto("/no/such/page");
  await audit(page, "Page not found");

  await page.goto("about:blank");
  await page.setContent(mail.html);
  await audit(page, "Verify your email address", RULES.slice(0, -1));
});

test("each state of the waiting page", async ({ page, postproof }) => {
  await submitAddress(page, postproof.email);
  await audit(page, "Check your inbox");
  const mail = await nextMail(postproof);
  await submitCode(page, anotherCode(mail.code));
  await audit(page, "Check your inbox");
  for (let tries = 1; tries < 5; tries++) await submitCode(page, anotherCode(mail.code));
  await audit(page, "Check your inbox");
  await postproof.expire();
  await audit(page, "This request has expired");
  await press(page, "Send a new email");
  await expect(page.getByRole("timer")).toBeVisible();
  await audit(page, "Check your inbox");
  await postproof.client.cancel(mail.attempt.request_id);
  await audit(page, "This request is no longer open");

  for (const [kind, title] of [
    ["defer", "Your email is delayed"],
    ["reject", "Email not delivered"],
  ]) {
    const email = `${"a-long-name.".repeat(3)}${postproof.newEmail()}`;
    await postproof.setFault({ kind }, email);
    await submitAddress(page, email);
    await audit(page, title);
  }
});

test("right to left", async ({ page, postproof }) => {
  const { request_id } = await postproof.request();
  const { link } = await nextMail(postproof);
  for (const path of ["/", `/r/${request_id}`, link, "/v/cut"]) {
    await page.goto(`${path}?locale=ar`);
    await expect(page.locator("html[lang=ar][dir=rtl]")).toBeVisible();
    await audit(page);
  }
});

test("an operator's pale brand, a spent budget, a foreign form and a database that is down", async ({
  page,
}, info) => {
  await using running = new AsyncDisposableStack();
  const postgres = running.adopt(await startPostgres(), ({ stop }) => stop());
  const logo = info.outputPath("logo.svg");
  await writeFile(
    logo,
    '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="90"><circle r="80"/></svg>',
  );
  const { newKit } = await ownStack(running, {
    DATABASE_URL: postgres.url,
    POSTPROOF_APP_NAME: "Sun & <Co>",
    POSTPROOF_LOGO_FILE: logo,
    POSTPROOF_ACCENT_COLOR: "gold",
    POSTPROOF_SUPPORT_CONTACT: "help@sun.example",
    POSTPROOF_LIMIT_CONFIRM_PER_IP: "1/1h",
  });
  const kit = newKit();
  await page.goto(kit.url);
  await audit(page, "Start in Sun & <Co>");
  await expect(page.getByRole("img", { name: "Sun & <Co>" })).toHaveJSProperty("naturalWidth", 900);
  await expect(page.getByRole("link", { name: "Contact support" })).toHaveAttribute(
    "href",
    "mailto:help@sun.example",
  );

  await kit.request();
  const { link } = await nextMail(kit);
  await page.goto("about:blank");
  await page.setContent(`<form method="post" action="${link}"><button>Go</button></form>`);
  await press(page, "Go");
  await audit(page, "This form could not be accepted");
  await page.getByRole("link", { name: "Try again" }).click();
  await expect(page.getByRole("button")).toHaveCSS("background-color", "rgb(255, 215, 0)");
  await audit(page, "Confirm your email address");
  await press(page, "Confirm");
  await audit(page, "Too many tries");
  await postgres.stop();
  await press(page, "Try again");
  await audit(page, "Temporarily unavailable");
});
