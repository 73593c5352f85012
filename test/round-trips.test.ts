import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { startDistantDatabase } from "../bench/distant-database.ts";
import { createKey } from "../lib/api-keys/keys.ts";
import { openDatabase } from "../lib/db/database.ts";
import { createOperations } from "../lib/operations.ts";
import { systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const system = await systemForFile({
  POSTPROOF_PUBLIC_REQUESTS: "true",
  POSTPROOF_TRUSTED_PROXIES: "1",
  POSTPROOF_LIMIT_REQUEST_PER_IP: "100/10m,1000/24h",
});
const network = system.hold(await startDistantDatabase(system.environment.DATABASE_URL, 5));
// The worker knows of no webhook, so they are queued and never sent.
const runtime = await system.addRuntime({
  POSTPROOF_WEBHOOK_URL: "https://app.acme.example/hooks",
  POSTPROOF_WEBHOOK_SECRET: `whsec_${Buffer.alloc(32, 1).toString("base64")}`,
});
// Only the calls cross the network: what a process does in the background would be counted as part of one.
const db = openDatabase(network.url);
system.hold({ stop: db.close });
const operations = createOperations({ ...runtime, db });
const { api } = await addWeb({ ...system, runtime: { ...runtime, operations } });
// Opens the connection.
await api("POST", "/verifications", { email: uniqueEmail() });
// An IP address's later confirmations take the usual way.
await api("POST", "/verifications/confirm", { token: "the first of this IP address" }, { key: null });

const SENDING = `select from postproof.verification_attempts a join postproof.verifications v on v.id = a.verification_id
  where v.email = $1 and a.status = 'sending'`;
/** Waits until the worker has recorded a mail that has arrived, and so no longer needs its user. */
const leftAlone = (email) => expect.poll(() => system.sql(SENDING, [email])).toEqual([]);

test("an IP address's first confirmation takes two round trips", async () => {
  const { token } = await system.mailed();
  const options = { key: null, headers: { "x-forwarded-for": "192.0.2.1" } };
  const confirm = async () =>
    expect(await api("POST", "/verifications/confirm", { token }, options)).toMatchObject({ status: 200 });
  expect(await network.roundTripsOf(confirm)).toBe(2);
});

describe.each(["with", "without"])("a lone call %s an API key takes three round trips", (access) => {
  async function roundTripsOf(path, body, status, headers = {}) {
    // A new API key is one that the process must look up.
    const key = access === "with" ? await createKey(system.runtime.db, randomUUID()) : null;
    return network.roundTripsOf(async () =>
      expect(await api("POST", path, body, { key, headers })).toMatchObject({ status }),
    );
  }
  const request = (body, headers = {}) => roundTripsOf("/verifications", body, 202, headers);
  const confirm = (body, status = 200) => roundTripsOf("/verifications/confirm", body, status);

  test.each([
    ["without", () => ({})],
    ["with", () => ({ "idempotency-key": randomUUID() })],
  ])("to request, %s an idempotency key", async (_, headers) => {
    const [pending, proven] = await Promise.all([system.mailed(), system.mailed()]);
    await system.confirm({ token: proven.token });
    for (const email of [uniqueEmail(), pending.email, proven.email]) {
      expect(await request({ email }, headers())).toBe(3);
    }
  });

  test("to repeat a request", async () => {
    const [body, headers] = [{ email: uniqueEmail() }, { "idempotency-key": randomUUID() }];
    const key = access === "with" ? undefined : null;
    const first = await api("POST", "/verifications", body, { key, headers });
    // Until then the worker may hold the user, and a call that meets it tries again.
    await system.attemptOnce(first.body.request_id, { status: "sent" });
    expect(await request(body, headers)).toBe(3);
  });

  if (access === "with")
    test("to request for another address, which ends the first", async () => {
      const externalId = randomUUID();
      const { requestId } = await system.mailed({ externalId });
      expect(await request({ email: uniqueEmail(), user_id: externalId })).toBe(3);
      await system.attemptOnce(requestId, { status: "revoked" });
    });

  if (access === "with")
    test.each(["email", "user_id"])("to change an address, with client_ip and a code by %s", async (by) => {
      const externalId = randomUUID();
      await system.confirm({ token: (await system.mailed({ externalId })).token });
      const [email, client_ip] = [uniqueEmail(), "2001:db8::1"];
      expect(await request({ email, user_id: externalId, purpose: "change", client_ip })).toBe(3);
      const { code } = await system.mailTo(email);
      await leftAlone(email);
      expect(await confirm({ [by]: { email, user_id: externalId }[by], code, client_ip })).toBe(3);
    });

  if (access === "with")
    test("to confirm a reverify, whose request takes one more to read the address", async () => {
      const user_id = randomUUID();
      const { email, token } = await system.mailed({ externalId: user_id });
      await system.confirm({ token });
      expect(await request({ user_id, purpose: "reverify" })).toBe(4);
      const { code } = await system.mailTo(email, 2);
      await leftAlone(email);
      expect(await confirm({ user_id, code, purpose: "reverify" })).toBe(3);
    });

  test.each([
    ["link", ({ token }) => ({ token })],
    ["code", ({ requestId, code }) => ({ request_id: requestId, code })],
  ])("to confirm by %s, revoke the other mail and queue the webhook", async (_, proofOf) => {
    const mail = await system.mailed();
    const other = await system.resend(mail.requestId);
    await system.attemptOnce(other.requestId, { status: "sent" });
    expect(await confirm(proofOf(mail))).toBe(3);
    const [first, second] = await system.story(mail.requestId);
    expect(first.events.map(({ type }) => type)).toContain("webhook.queued");
    expect(second.status).toBe("revoked");
    expect(await confirm(proofOf(mail), 400)).toBe(3);
  });
});
