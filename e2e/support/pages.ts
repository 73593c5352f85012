import { test as base, createKit, expect, startPostproof } from "../../lib/testing/index.ts";

const STACK_START_MS = 120_000;

const heading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true });
export const press = (page, name) => page.getByRole("button", { name }).click();
export const expectPage = (page, title) => expect(heading(page, title)).toBeVisible();

/**
 * Without JavaScript, a page that says "sending" reloads itself, which would cut the test's next step short.
 * One that has come to say "delayed" waits for its link to be pressed.
 */
export const expectSent = (page) =>
  expect(async () => {
    const lookAgain = page.getByRole("link", { name: "I have opened the link" });
    if ((await heading(page, "Your email is delayed").isVisible()) && (await lookAgain.isVisible()))
      await lookAgain.click();
    await expect(page.getByText("We sent an email to")).toBeVisible({ timeout: 1000 });
  }).toPass({ timeout: 45_000 });

export async function submitAddress(page, email) {
  await page.goto("/");
  await page.getByLabel("Email address").fill(email);
  await press(page, "Send verification email");
}

export async function submitCode(page, code) {
  await page.getByLabel("6-digit code").fill(code);
  await Promise.all([page.waitForEvent("load"), press(page, "Verify")]);
}

export async function confirmByLink(page, mail) {
  await page.goto(mail.link);
  await press(page, "Confirm email address");
}

export const anotherCode = (code) => String((Number(code) + 1) % 1e6).padStart(6, "0");

/** Asserts the outbox contract, and only then looks in the inbox. */
export const nextMail = async (kit) => kit.waitForMail(await kit.expectQueued());

export const eventsOf = async (kit, { request_id }, type) =>
  (await kit.client.attempts({ request_id })).attempts
    .flatMap(({ events }) => events)
    .filter((event) => event.type === type);

/** Every test fails at a script error, at what the policy blocks, and at any load from another origin. */
export const test = base.extend({
  async page({ page }, use) {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => {
      const isForeign = new URL(request.url()).origin !== new URL(page.url()).origin;
      if (isForeign && !request.isNavigationRequest() && !request.url().endsWith("/favicon.ico")) {
        faults.push(request.url());
      }
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** A stack with settings of its own, which `running` stops. */
export async function ownStack(running, settings) {
  // On a loaded machine a start can take longer than a whole test or hook is given.
  base.setTimeout(base.info().timeout + STACK_START_MS);
  const stack = running.adopt(await startPostproof({ settings }), ({ stop }) => stop());
  return { stack, newKit: () => createKit({ env: stack.env }) };
}
