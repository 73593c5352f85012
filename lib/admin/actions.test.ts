import { expect, test } from "vitest";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { uniqueEmail } from "../../test/support/system.ts";
import { createActions } from "./actions.ts";

test("support sees why, sends a webhook again and lifts a suppression, each with its audit row", async () => {
  const { app, system } = await systemWithHostApp();
  const actions = createActions(system.runtime);
  const actOn = ({ id }) => ({ actor: "sam@acme.example", attempt_id: id, reason: "Ticket 7" });

  app.answer = (response) => response.writeHead(500).end();
  const { requestId, token } = await system.mailed();
  await system.confirm({ token });
  const untold = await system.attemptOnce(requestId, { diagnosis: { code: "host_not_told" } });
  app.answer = (response) => response.end();
  expect(await actions.resendWebhook(actOn(untold))).toEqual({ outcome: "done" });
  await system.attemptOnce(requestId, { diagnosis: { code: "verified" } });

  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "reject", times: 1 });
  await system.attemptOnce((await system.request(email)).requestId, { status: "failed" });
  const again = await system.request(email);
  const withheld = await system.attemptOnce(again.requestId, { diagnosis: { code: "suppressed" } });
  expect(await actions.liftSuppression(actOn(withheld))).toEqual({ outcome: "done" });
  await actions.resend(actOn(withheld));
  await system.mailTo(email);

  expect(await system.sql("select action, target from postproof.audit_log order by id limit 2")).toEqual([
    { action: "webhook.resend", target: untold.id },
    { action: "suppression.lift", target: withheld.id },
  ]);
});
