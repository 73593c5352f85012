import { expect, test } from "vitest";
import { systemForFile, uniqueEmail } from "../../test/support/system.ts";

const system = await systemForFile();

test("a request is mailed, and its link confirms once", async () => {
  const email = uniqueEmail();
  const { requestId } = await system.request(email);
  const { token } = await system.mailTo(email);
  await system.attemptOnce(requestId, { status: "sent" });
  expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
  expect(await system.confirm({ token })).toMatchObject({ outcome: "rejected", reason: "used" });
  const [attempt] = await system.story(requestId);
  expect(attempt.events.map((event) => event.type)).toEqual([
    "attempt.created",
    "outbox.committed",
    "delivery.claimed",
    "delivery.sent",
    "token.consumed",
    "token.rejected",
  ]);
});
