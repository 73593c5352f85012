import { expect, test } from "postproof/testing";

async function signUp(page, email) {
  await page.goto("/");
  await page.getByLabel("Email").fill(email);
  await page.getByRole("button", { name: "Sign up" }).click();
}

const accountPageSays = (page, text) =>
  expect.poll(async () => (await page.request.get("/")).text(), { timeout: 15_000 }).toContain(text);

test("a link used on another device reaches the app by webhook", async ({ page, postproof }) => {
  await signUp(page, postproof.email);
  const mail = await postproof.waitForMail();
  await page.goto("about:blank");
  await postproof.client.confirm({ token: mail.token });
  await accountPageSays(page, `${postproof.email} is verified`);
});

test("a busy relay delays the mail, and one arrives", async ({ page, postproof }) => {
  await postproof.setFault({ kind: "defer", times: 1 });
  await signUp(page, postproof.email);
  const mail = await postproof.expectExactlyOneMail();
  expect(mail.attempt.outbox.tries).toBe(2);
});

test("the app hears of a mailbox that does not exist", async ({ page, postproof }) => {
  await postproof.setFault({ kind: "reject" });
  await signUp(page, postproof.email);
  await accountPageSays(page, "We could not reach you");
});

test("an expired link proves nothing", async ({ page, postproof }) => {
  await signUp(page, postproof.email);
  const mail = await postproof.waitForMail();
  await postproof.expire(mail.attempt);
  await expect(postproof.client.confirm({ token: mail.token })).rejects.toMatchObject({
    code: "invalid_or_expired",
  });
});

test("two addresses in the field queue no mail", async ({ page, postproof }) => {
  await signUp(page, `${postproof.email}, ${postproof.newEmail()}`);
  await expect(page.getByRole("alert")).toBeVisible();
  await postproof.expectNoMailQueued();
});
