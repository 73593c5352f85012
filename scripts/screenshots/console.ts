import type { Browser } from "@playwright/test";
import { createKit, type Kit, startPostproof } from "../../lib/testing/index.ts";

const PEOPLE = [
  "amara@example.com",
  "bo.chen@example.org",
  "dev@example.net",
  "eli@example.com",
  "noor@example.org",
];

/** Real traffic: people who confirm, one who never looks, a dead mailbox and a server that greylists. */
async function causeTraffic(kit: Kit) {
  const request = (email: string, number: number) =>
    kit.request({ email, user_id: `user-${number}` }, { correlationId: `signup-${number}` });
  for (const [index, email] of PEOPLE.entries()) {
    const mail = await kit.waitForMail(await request(email, 4810 + index));
    if (index !== 2) await kit.client.confirm({ token: mail.token });
  }
  await kit.setFault(
    { kind: "reject", reply: "550 5.1.1 <jo@exmaple.test>: no such user" },
    "jo@exmaple.test",
  );
  await kit.waitForEvent("delivery.failed", await request("jo@exmaple.test", 4820));
  await kit.setFault(
    { kind: "defer", reply: "451 4.7.1 Greylisted, please try again later", times: 1 },
    "fay.lin@example.test",
  );
  const mail = await kit.waitForMail(await request("fay.lin@example.test", 4821));
  await fetch(mail.link, { headers: { "x-correlation-id": "visit-7f3a" } });
  await kit.client.confirm({ token: "mistyped" }).catch(() => {});
}

/** The console. */
export async function shoot(browser: Browser) {
  await using running = new AsyncDisposableStack();
  const stack = running.adopt(await startPostproof(), ({ stop }) => stop());
  const kit = createKit({ env: stack.env });
  await causeTraffic(kit);
  const { email, password } = await kit.addStaff("admin");
  const page = await browser.newPage({ baseURL: kit.url, viewport: { width: 1240, height: 720 } });
  const save = (name: string) => page.screenshot({ path: `docs/images/console-${name}.png` });

  await page.goto("/admin");
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("table").waitFor();
  await save("activity");

  await page.setViewportSize({ width: 1240, height: 960 });
  await page.goto("/admin?q=signup-4821");
  await page.getByRole("heading", { name: "Timeline" }).waitFor();
  await save("diagnosis");

  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/admin/overview?range=1h");
  await page.getByRole("application", { name: "Time to confirm" }).waitFor();
  await save("overview");
}
