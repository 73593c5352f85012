import { createTransport } from "nodemailer";
import { afterEach, beforeEach, expect, test } from "vitest";
import { startRelay } from "./relay.ts";

let relay: Awaited<ReturnType<typeof startRelay>>;
let delivered: string[];

beforeEach(async () => {
  delivered = [];
  relay = await startRelay((mail) => delivered.push(...mail.to));
});
afterEach(() => relay.stop());

const send = (to, auth?) =>
  createTransport({ host: "127.0.0.1", port: relay.port, auth }).sendMail({ from: "a@example.test", to });

test("a fault touches one recipient, in any spelling", async () => {
  relay.setFault("Jo@Bücher.example.test", { kind: "reject", reply: "552 5.2.2 Mailbox full" });
  await expect(send("jo@xn--bcher-kva.example.test")).rejects.toMatchObject({
    response: "552 5.2.2 Mailbox full",
  });
  await send("kim@example.test");
  expect(delivered).toEqual(["kim@example.test"]);
});

test("a counted fault clears itself", async () => {
  relay.setFault("jo@example.test", { kind: "defer", times: 1 });
  await expect(send("jo@example.test")).rejects.toMatchObject({ responseCode: 451 });
  await send("jo@example.test");
  expect(relay.tries("jo@example.test")).toBe(2);
});

test("a stalled mail goes through when the fault is cleared", async () => {
  relay.setFault("jo@example.test", { kind: "stall" });
  const sending = send("jo@example.test");
  await expect.poll(() => relay.tries("jo@example.test")).toBe(1);
  await send("kim@example.test");
  relay.setFault("jo@example.test", undefined);
  await sending;
  expect(delivered).toEqual(["kim@example.test", "jo@example.test"]);
});

test.each([true, false])("a drop after the final dot, delivered: %s", async (arrives) => {
  relay.setFault("jo@example.test", { kind: "drop", delivered: arrives });
  await expect(send("jo@example.test")).rejects.toMatchObject({ code: "ECONNECTION" });
  expect(delivered).toHaveLength(arrives ? 1 : 0);
});

test.each([
  ["down", /ECONNREFUSED/],
  ["refuse-password", /535/],
  ["refuse-sender", /550/],
])("the outage %s refuses all mail until it ends", async (outage, error) => {
  const auth = { user: "user", pass: "password" };
  await relay.setOutage(outage);
  await expect(send("jo@example.test", auth)).rejects.toThrow(error);
  await relay.setOutage(undefined);
  await send("jo@example.test", auth);
  expect(delivered).toEqual(["jo@example.test"]);
});
