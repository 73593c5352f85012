import { expect, test } from "../lib/testing/index.ts";

test("an address from the form is queued, mailed, and proven once by its link", async ({
  page,
  postproof,
}) => {
  await page.goto("/");
  await page.getByLabel("Email address").fill(postproof.email);
  await page.getByRole("button", { name: "Send verification email" }).click();
  await expect(page.getByRole("heading", { name: "Check your inbox" })).toBeVisible();

  const attempt = await postproof.expectQueued();
  expect(attempt.outbox.payload).toEqual({ attempt_id: attempt.id });
  await postproof.expectNoMailQueued();

  const mail = await postproof.expectExactlyOneMail(attempt);
  expect(mail.to).toEqual([postproof.email]);
  await page.goto(mail.link);
  expect((await postproof.client.status(attempt.request_id)).status).toBe("pending");
  await page.getByRole("button", { name: "Confirm email address" }).click();
  await expect(page.getByRole("heading", { name: "Email verified" })).toBeVisible();
  await expect(postproof.client.confirm({ token: mail.token })).rejects.toMatchObject({ status: 400 });

  const { attempts } = await postproof.client.attempts({ correlation_id: attempt.correlation_id });
  expect(attempts.map(({ status }) => status)).toEqual(["confirmed"]);
  expect(attempts[0].events.map(({ type }) => type)).toEqual([
    "attempt.created",
    "outbox.committed",
    "delivery.claimed",
    "delivery.sent",
    "link.opened",
    "token.consumed",
    "token.rejected",
  ]);
  for (const secret of [mail.token, `"${mail.code}"`, postproof.email]) {
    expect(JSON.stringify(attempts)).not.toContain(secret);
  }
});
