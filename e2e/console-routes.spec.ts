import { startRelay } from "../cli/local/relay.ts";
import { expect } from "../lib/testing/index.ts";
import {
  diagnosisOn,
  expectAccessible,
  expectDiagnosis,
  searchFor,
  signIn,
  test,
} from "./support/console.ts";
import { ownStack } from "./support/pages.ts";

const rowOf = (page, route) =>
  page.getByRole("table", { name: "Routes" }).getByRole("row", { name: new RegExp(`^(Route )?${route}`) });

test("a refusal of us is named as ours, also for the mail behind it", async ({ page }) => {
  test.slow();
  await using running = new AsyncDisposableStack();
  const { newKit } = await ownStack(running, {});
  const [tried, behind] = [newKit(), newKit()];
  await signIn(page, tried);
  await tried.setOutage("refuse-quota");
  await tried.request();
  await searchFor(page, tried.correlationId);
  await expectDiagnosis(page, "Our sending quota is spent");
  await behind.request();
  await searchFor(page, behind.correlationId);
  await expect(page.getByRole("cell", { name: behind.correlationId }).first()).toBeVisible();
  await expect(diagnosisOn(page)).toContainText(/Daily user sending limit exceeded.*a fault on our side/);

  await tried.setOutage("refuse-account");
  await expectDiagnosis(page, "Relay refuses our account");
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("No route takes mail");
  await expect(rowOf(page, "default")).toContainText(/resting.*refuses our account.*Sending paused/);
  await expect(page.getByText("Queue depth").locator("..")).toHaveText("Queue depth2");
  await page.goto("about:blank");
});

test("the timeline and the overview show mail going round a route that rests", async ({ page }) => {
  test.slow();
  await using running = new AsyncDisposableStack();
  const backup = running.adopt(await startRelay(() => {}), ({ stop }) => stop());
  const { newKit } = await ownStack(running, {
    POSTPROOF_ROUTES: "default,backup",
    BACKUP__SMTP_URL: backup.url,
  });
  const kit = newKit();
  await kit.setOutage("refuse-relaying");
  await kit.request();
  await kit.waitForEvent("delivery.sent");
  await signIn(page, kit, "viewer", `/admin?q=${kit.correlationId}`);
  await expectDiagnosis(page, "Accepted but never opened");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(
    /route default delivery\.retried: relay_denied.*route backup delivery\.sent/,
  );

  await page.getByRole("link", { name: "Overview" }).click();
  await expect(rowOf(page, "default")).toContainText(/resting.*will not relay for us.*Relay not allowed/);
  await expect(rowOf(page, "backup").getByRole("cell")).toHaveText([
    "backup",
    "in service",
    "",
    "",
    "",
    "1",
    "0",
    "0",
  ]);
  await expect(page.getByRole("main").getByRole("alert")).toBeHidden();
  await expectAccessible(page);
  await page.goto("about:blank");
});
