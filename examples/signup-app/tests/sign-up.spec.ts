import { expect } from "postproof/testing";
import { enterCode, expectText, open, press, signUp, submitAccount, test, useLink } from "./steps";

test("a new user proves their address", async ({ page, postproof }) => {
  await signUp(page, postproof.email);
  const mail = await postproof.waitForMail();
  expect(mail.subject).toContain("Acme");
  await page.goto(mail.link);
  await page.getByRole("button", { name: "Confirm" }).click();
  await expect(page.getByText(`${postproof.email} is verified`)).toBeVisible();
});

test("a link used on a phone moves both devices on", async ({ page, phone, postproof }) => {
  await signUp(page, postproof.email);
  await useLink(phone, (await postproof.waitForMail()).link);
  await expectText(phone, "Your address is confirmed");
  await expectText(page, `${postproof.email} is verified`);
});

test("the webhook tells the app where no page does", async ({ page, postproof }) => {
  await signUp(page, postproof.email);
  await open(page, "/sign-in");
  await postproof.client.confirm({ token: (await postproof.waitForMail()).token });
  await postproof.waitForEvent("webhook.sent");
  await submitAccount(page, "Sign in", postproof.email);
  await expectText(page, `${postproof.email} is verified`);
});

test("a mistyped address is corrected, and its link dies", async ({ page, postproof }) => {
  const stranger = postproof.newEmail();
  await signUp(page, stranger);
  const { token } = await postproof.waitForMail(stranger);
  await press(page, "Wrong address?");
  await expect(page.getByLabel("Email")).toHaveValue(stranger);
  await submitAccount(page, "Sign up", postproof.email);
  await enterCode(page, (await postproof.waitForMail()).code);
  await expectText(page, `${postproof.email} is verified`);
  await expect(postproof.client.confirm({ token: token })).rejects.toMatchObject({
    code: "invalid_or_expired",
  });
});

test("an expired code is explained, and a new one works", async ({ page, postproof }) => {
  await signUp(page, postproof.email);
  const mail = await postproof.waitForMail();
  await postproof.expire(mail.attempt);
  await enterCode(page, mail.code);
  await expectText(page, "That code does not work.");
  await press(page, "Send again");
  await enterCode(page, (await postproof.waitForMail()).code);
  await expectText(page, `${postproof.email} is verified`);
});

test("a busy relay delays the mail, and one arrives", async ({ page, postproof }) => {
  await postproof.setFault({ kind: "defer", times: 1 });
  await signUp(page, postproof.email);
  const mail = await postproof.expectExactlyOneMail();
  expect(mail.attempt.outbox.tries).toBe(2);
});

test("whoever signs in hears that their mailbox does not exist", async ({ page, postproof }) => {
  await postproof.setFault({ kind: "reject" });
  await signUp(page, postproof.email);
  await open(page, "/sign-in");
  await submitAccount(page, "Sign in", postproof.email);
  await expectText(page, "We could not deliver it.");
});
