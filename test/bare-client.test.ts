import { expect, test, vi } from "vitest";
import { systemWithHostApp } from "./support/host-app.ts";
import { uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

test("the manual's example on the bare client verifies by redirect and by webhook", async () => {
  const { app, system } = await systemWithHostApp({ POSTPROOF_REDIRECT_ORIGINS: "https://acme.example" });
  const { url, apiKey } = await addWeb(system);
  vi.stubEnv("POSTPROOF_URL", url);
  vi.stubEnv("POSTPROOF_API_KEY", apiKey);
  vi.stubEnv("POSTPROOF_WEBHOOK_SECRET", app.secret);
  vi.stubEnv("APP_URL", "https://acme.example");
  const { askToVerify, onReturn, onWebhook } = await import("../examples/bare-client.js");

  const [email, returning, away] = [uniqueEmail(), { id: "42" }, { id: "42" }];
  const waitingPage = await fetch((await askToVerify(returning, email)).headers.get("location"));
  expect(await waitingPage.text()).toContain(email);
  expect(await (await onReturn(returning)).text()).toBe("Sign in to go on.");

  await system.confirm({ token: (await system.mailTo(email)).token });
  await onReturn(returning);
  await app.event();
  await onWebhook(new Request(app.url, { method: "POST", ...app.calls[0] }), new Map([["42", away]]));
  expect([returning.verifiedEmail, away.verifiedEmail]).toEqual([email, email]);
});
