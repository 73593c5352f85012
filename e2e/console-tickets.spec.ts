import { readFile } from "node:fs/promises";
import { expect } from "../lib/testing/index.ts";
import { ask, expectDiagnosis, searchFor, signIn, test } from "./support/console.ts";
import { press } from "./support/pages.ts";

const card = (page, name) => page.getByRole("region", { name, exact: true });

test("whatever a ticket holds finds its attempt, and no box keeps a secret", async ({
  page,
  postproof: kit,
}) => {
  test.slow();
  const { link, code, token, text, attempt } = await kit.waitForMail(
    await kit.request({ method: "both", locale: "de" }),
  );
  const admin = await signIn(page, kit, "admin");
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));

  for (const [pasted, kind] of [
    [`Referenz: ${kit.correlationId}`, "correlation ID"],
    [link, "link"],
    [text.trim().split("\n").slice(-4).join("\n"), "correlation ID"],
    [`User ID: ${kit.userId}`, "user ID"],
    [`${kit.url}/admin/attempts/${attempt.id}`, "attempt ID"],
  ]) {
    await searchFor(page, pasted);
    await expect(page.getByText(`Matched by ${kind}.`)).toBeVisible();
    await expect(card(page, "Mail 1")).toContainText(attempt.id);
  }

  const apiKey = `pp_${"0a".repeat(24)}`;
  await ask(page, "Reset budgets", { Reason: `Read out ${code}, ${link} and ${apiKey}` });

  const visit = `${kit.correlationId}-visit`;
  expect(await (await fetch(link.slice(0, -9), { headers: { "x-correlation-id": visit } })).text()).toContain(
    visit,
  );
  await searchFor(page, `Reference: ${visit}`);
  await expectDiagnosis(page, "Link not recognised");

  const domain = `${kit.userId}.example.test`;
  for (let time = 0; time < 6; time++) await kit.request({ email: `late@${domain}` }).catch(() => {});
  await page.getByRole("searchbox").clear();
  await page.getByLabel("Domain").fill(domain);
  await page.getByLabel("Time", { exact: true }).selectOption("1h");
  await expect(card(page, "Turned away")).toContainText("mail_per_address");
  const downloading = page.waitForEvent("download");
  await press(page, "Export CSV");
  expect(await readFile(await (await downloading).path(), "utf8")).toContain(
    `"l***@${domain}","turned away"`,
  );

  await page.getByRole("link", { name: "Keys" }).click();
  await press(page, "Create a key");
  await page.getByLabel("Name").fill(apiKey);
  await page.getByLabel("Name").press("Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("stored in clear");

  await page.goto(`/admin/audit?${new URLSearchParams({ person: admin.email })}`);
  const log = page.getByRole("table", { name: "Audit log" });
  await expect(log).toContainText(
    new RegExp(`export\\d+ rows; domain ${domain}; last 1h.*searchdomain ${domain}`),
  );
  await expect(log).toContainText(/Read out \*\*\*, http\S+\/v\/\*\*\* and pp_\*\*\*/);
  for (const secret of [code, token, apiKey]) expect(urls.join()).not.toContain(secret);
});

test("a story tells of imports, purposes and notices, follows each action, and never shows `action`", async ({
  page,
  postproof: kit,
}) => {
  test.slow();
  await kit.setUser();
  await signIn(page, kit);
  const answers = [];
  page.on("response", (response) => answers.push(response.text().catch(() => "")));
  await searchFor(page, kit.userId);
  await expect(page).toHaveURL(/q=user-row/);
  await page.reload();
  await expect(card(page, "User")).toContainText("imported");

  const action = "Delete the workspace Oak";
  const again = await kit.waitForMail(await kit.request({ purpose: "reverify", action }));
  await kit.expire(again.attempt);
  await expectDiagnosis(page, "Expired before use");
  await expect(card(page, "Verification")).toContainText("reverify");
  await expect(card(page, "User")).toContainText(/which is this one.*imported/);
  await ask(page, "Cancel verification");
  await expect(card(page, "Timeline")).toContainText("Support cancelled the verification");

  const change = await kit.waitForMail(
    await kit.request({ purpose: "change", email: kit.newEmail(), action }),
  );
  await kit.client.confirm({ token: change.token });
  await page.goto(`/admin/attempts/${change.attempt.id}`);
  await ask(page, "Reset budgets");
  await expectDiagnosis(page, "Verified");
  await expect(card(page, "Timeline")).toContainText("Support reset the address's budgets");

  await page.goto(`/admin/attempts/${(await kit.waitForNotice()).attempt.id}`);
  await expectDiagnosis(page, "Notice of a change sent");
  await expect(card(page, "User")).toContainText(/which is another.*proven/);
  await expect(page.getByRole("button", { name: /Resend|Reset|Cancel/ })).toHaveCount(0);
  await page.goto("about:blank");
  expect((await Promise.all(answers)).join()).not.toContain("Oak");
});
