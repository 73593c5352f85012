import { createTransport } from "nodemailer";
import { createKit } from "postproof/kit";
import { test as base, expect } from "vitest";

const test = base.extend("postproof", ({ onTestFinished }) => {
  const postproof = createKit();
  onTestFinished(postproof.dispose);
  return postproof;
});

test("a code proves the address", async ({ postproof }) => {
  const { request_id } = await postproof.request({ method: "code" });
  const { code } = await postproof.waitForMail();
  expect((await postproof.client.confirm({ request_id, code })).status).toBe("verified");
});

// Stands for your app, with its SMTP setting pointed at the stack.
const sendPasswordReset = (to) =>
  createTransport(process.env.POSTPROOF_TEST_SMTP_URL).sendMail({
    from: "Acme <hello@acme.example>",
    to,
    subject: "Reset your password",
    html: '<a href="https://acme.example/reset?token=abc">Choose a new password</a>',
  });

test("the app's own mail arrives too", async ({ postproof }) => {
  await sendPasswordReset(postproof.email);
  const { links } = await postproof.waitForAnyMail("Reset your password");
  expect(links.find((link) => link.includes("/reset"))).toBeDefined();
});
