import { randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { listen } from "../lib/http/listen.ts";
import { createKit, expect } from "../lib/testing/index.ts";
import { ask, diagnosisOn, expectDiagnosis, searchFor, signIn, test } from "./support/console.ts";
import { anotherCode, ownStack, press } from "./support/pages.ts";

const mailed = async (kit, body = {}) => kit.waitForMail(await kit.request(body));
const failing = (fault, event) => async (kit) => {
  await kit.setFault(fault);
  await kit.request();
  await kit.waitForEvent(event);
};

async function guess(kit, times) {
  const { request_id } = await kit.request({ method: "code" });
  const { code } = await kit.waitForMail();
  for (let time = 0; time < times; time++)
    await kit.client.confirm({ request_id, code: anotherCode(code) }).catch(() => {});
  return { request_id, code };
}

/** What really happens, under the title that support must then read. */
const CAUSES = {
  "Waiting to be sent": failing({ kind: "stall", at: "recipient" }, "delivery.claimed"),
  "Greylisted: told to try again later": failing({ kind: "defer" }, "delivery.retried"),
  "Mailbox unknown": failing({ kind: "reject", reply: "550 5.1.1 No such user" }, "delivery.failed"),
  "Mailbox full": failing({ kind: "reject", reply: "552 5.2.2 Over quota" }, "delivery.failed"),
  "Mail refused by policy": failing(
    { kind: "reject", reply: "550 5.2.1 Mailbox disabled" },
    "delivery.failed",
  ),
  "Outcome uncertain": failing({ kind: "drop", at: "data" }, "delivery.uncertain"),
  "Accepted but never opened": mailed,
  "Opened but not confirmed": async (kit) => fetch((await mailed(kit)).link),
  "Accepted, and not yet opened": async (kit) => {
    const { link, attempt } = await mailed(kit);
    await fetch(link);
    await kit.expire();
    await kit.client.resend(attempt.request_id);
  },
  "Expired before use": (kit) => mailed(kit).then(() => kit.expire()),
  "Wrong codes": (kit) => guess(kit, 2),
  Cancelled: async (kit) => kit.client.cancel((await kit.request()).request_id),
  Verified: async (kit) => kit.client.confirm({ token: (await mailed(kit)).token }),
};

const causeAndRead = async (page, kit, title, cause) => {
  await cause(kit);
  await searchFor(page, kit.correlationId);
  await expect(page.getByRole("cell", { name: kit.correlationId }).first()).toBeVisible();
  await expectDiagnosis(page, title);
};

test("each fate of a mail is told apart, from its correlation ID", async ({ page, postproof }) => {
  test.slow();
  await signIn(page, postproof, "viewer");
  for (const [title, cause] of Object.entries(CAUSES)) {
    const kit = createKit();
    await test.step(title, () => causeAndRead(page, kit, title, cause).finally(kit.dispose));
  }
});

test("a mistyped address is replaced by another", async ({ page, postproof: kit }) => {
  await mailed(kit, { user_id: kit.userId });
  await kit.request({ email: kit.newEmail(), user_id: kit.userId }, { correlationId: randomUUID() });
  await signIn(page, kit, "viewer", `/admin?q=${kit.correlationId}`);
  await expectDiagnosis(page, "Replaced by another address");
});

test("spent code tries are explained, and support resets them", async ({ page, postproof: kit }) => {
  const proof = await guess(kit, 6);
  await signIn(page, kit, "support", `/admin?q=${kit.correlationId}`);
  await expectDiagnosis(page, "Budget spent");
  await ask(page, "Reset budgets");
  await expectDiagnosis(page, "Wrong codes");
  while (await kit.client.resend(proof.request_id).catch(() => false));
  await expectDiagnosis(page, "Budget spent");
  await kit.client.confirm(proof);
  await expectDiagnosis(page, "Verified");
});

test("a request that was refused for its budget is found by its correlation ID", async ({
  page,
  postproof: kit,
}) => {
  for (let time = 0; time < 5; time++) await kit.request();
  const correlationId = randomUUID();
  await expect(kit.request({}, { correlationId })).rejects.toMatchObject({ code: "rate_limited" });
  await signIn(page, kit, "support", `/admin?q=${correlationId}`);
  await expectDiagnosis(page, "Budget spent");
  await ask(page, "Reset budgets");
  await expectDiagnosis(page, "Budget open again");
  await kit.request();
  await expectDiagnosis(page, "Accepted but never opened");
});

test("a suppressed address says why, and gets mail once support lifts it", async ({
  page,
  postproof: kit,
}) => {
  await CAUSES["Mailbox unknown"](kit);
  await kit.clearFault();
  const correlationId = randomUUID();
  await kit.request({}, { correlationId });
  await signIn(page, kit, "support", `/admin?q=${correlationId}`);
  await expectDiagnosis(page, "Suppressed");
  await expect(page.getByRole("region", { name: "No mail leaves" })).toContainText("550 5.1.1 No such user");
  await ask(page, "Lift suppression");
  await expectDiagnosis(page, "No longer suppressed");
  await expect(page.getByRole("status", { name: "Answer" })).toHaveText("The suppression was lifted.");
  await ask(page, "Resend");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(
    /Support lifted.*Support asked for this mail/,
  );
  await searchFor(page, kit.correlationId);
  await expectDiagnosis(page, "Accepted but never opened");
});

test("faults of the worker, the provider and the host app are told apart", async ({ page }) => {
  test.slow();
  await using running = new AsyncDisposableStack();
  let answer = 500;
  const hostApp = running.adopt(
    await listen("127.0.0.1", 0, (_, response) => response.writeHead(answer).end()),
    ({ stop }) => stop(),
  );
  const secret = `whsec_${btoa("what the provider signs its reports with")}`;
  const { newKit } = await ownStack(running, {
    POSTPROOF_WEBHOOK_URL: `http://127.0.0.1:${hostApp.port}`,
    POSTPROOF_GENERIC_WEBHOOK_SECRET: secret,
    POSTPROOF_LIMIT_REQUEST_PER_IP: "1/10m",
  });
  await signIn(page, newKit());
  const read = (title, cause) => causeAndRead(page, newKit(), title, cause);

  const reported = (type) => async (kit) => {
    const { attempt } = await mailed(kit);
    const [id, now] = [randomUUID(), new Date()];
    const body = JSON.stringify({
      type,
      data: { attempt_id: attempt.id, email: kit.email, detail: `552 5.2.2 ${kit.email} is full` },
    });
    const signature = new Webhook(secret).sign(id, now, body);
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now / 1000)),
      "webhook-signature": signature,
    };
    await fetch(`${kit.url}/api/v1/provider-events/generic`, { method: "POST", headers, body });
  };
  await read("Bounced later", reported("provider.bounced"));
  await read("Reported as spam", reported("provider.complained"));
  await expect(diagnosisOn(page)).toContainText("lift the suppression, then resend");
  await press(page, "Resend");
  await page.getByLabel("Reason").fill("ticket 12");
  await page.getByLabel("Reason").press("Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Lift the suppression first");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Resend" })).toBeFocused();

  const [colleague, late] = [newKit(), newKit()];
  await mailed(colleague, { client_ip: "203.0.113.7" });
  await expect(late.request({ client_ip: "203.0.113.7" })).rejects.toMatchObject({ code: "rate_limited" });
  await searchFor(page, late.email);
  await expect(diagnosisOn(page)).toContainText(/caller's network.*Reset budgets does not lift it/);

  await read("Verified, but the host app was not told", CAUSES.Verified);
  await expect(diagnosisOn(page)).toContainText("HTTP 500");
  await ask(page, "Send again");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText("Sent again");
  answer = 204;
  await expectDiagnosis(page, "Verified");

  // On the shared stack, other tests' mail would soon show that the refusal is about this recipient.
  await read(
    "Refused, for a cause that we cannot place",
    failing({ kind: "reject", reply: "550 5.7.1 Blocked" }, "delivery.retried"),
  );
  await read("No worker running", (kit) => kit.stopWorker().then(() => kit.request()));
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("No worker is running");
  await expect(page.getByText("Queue depth").locator("..")).toHaveText("Queue depth2");
  await page.goto("about:blank");
});
