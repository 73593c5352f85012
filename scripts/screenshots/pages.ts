import type { Browser } from "@playwright/test";
import { createKit, startPostproof } from "../../lib/testing/index.ts";

const PHONE = { width: 390, height: 844 };
const MAIL_CLIENT = { width: 600, height: 700 };
const EMAIL = "fay.lin@example.test";

/** The hosted pages and the mail. */
export async function shoot(browser: Browser) {
  await using running = new AsyncDisposableStack();
  const settings = {
    MAIL_FROM: "Acme <verify@acme.example>",
    POSTPROOF_PUBLIC_REQUESTS: "true",
    POSTPROOF_SUPPORT_CONTACT: "help@acme.example",
    POSTPROOF_APP_URL: "https://app.acme.example",
  };
  const stack = running.adopt(await startPostproof({ settings }), ({ stop }) => stop());
  const kit = createKit({ env: stack.env });
  const page = await browser.newPage({ baseURL: kit.url, viewport: PHONE, deviceScaleFactor: 1.5 });
  const save = (name: string) => page.screenshot({ path: `docs/images/${name}.png` });

  await page.goto("/");
  await page.getByRole("textbox").fill("fay.lin@gmial.com");
  await page.getByText("Did you mean").waitFor();
  await save("page-form");
  await page.getByRole("textbox").fill(EMAIL);
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("We sent an email").waitFor();
  await page.getByRole("button", { name: "Send again" }).click();
  await page.getByText("We sent another email").waitFor();
  await page.getByRole("timer").waitFor();
  await save("page-inbox");

  const mail = await kit.waitForMail({ request_id: page.url().split("/").at(-1) ?? "" });
  await page.goto(mail.link.slice(0, -1));
  await save("page-dead-link");
  await page.goto(mail.link);
  await save("page-link");
  await page.getByRole("button").click();
  await page.getByText("Email verified").waitFor();
  await save("page-verified");

  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(`/r/${(await kit.request({ email: "omar@example.test", locale: "ar" })).request_id}`);
  await save("page-arabic-dark");

  await page.goto("about:blank");
  await page.setViewportSize(MAIL_CLIENT);
  await page.setContent(mail.html);
  await save("mail-dark");
  await page.emulateMedia({ colorScheme: "light" });
  await save("mail");
}
