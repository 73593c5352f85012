import { describe, expect, test, vi } from "vitest";
import { startMailApi } from "../../../test/support/mail-apis/start.ts";
import { held, privateCertificate, transportForTest } from "../../../test/support/transport.ts";
import { MAIL_PROVIDERS } from "../../contract/states.ts";
import { isIdempotent } from "../transport.ts";

async function sendingBy(provider, settings = {}, options = {}) {
  const api = held(await startMailApi(provider, options));
  return { api, ...transportForTest({ ...api.settings(), ...settings }) };
}

const READINGS = {
  auth: "retry relay_auth",
  sender: "retry sender_refused",
  quota: "retry relay_quota",
  rate: "retry relay_rate",
  account: "retry relay_account",
  recipient: "failed recipient_refused",
  drop: "uncertain no_reply",
  down: "retry relay_unreachable",
};
const OWN_READINGS = {
  ses: { recipient: "retry refusal_unclear" },
  postmark: { suppressed: "failed provider_suppressed" },
  sendgrid: { account: "retry relay_auth" },
  generic: {
    sender: "retry relay_error",
    quota: "retry relay_error",
    account: "retry relay_auth",
    recipient: "failed message_refused",
  },
};
const ERROR_READINGS = { generic: "retry relay_error" };

describe.each(MAIL_PROVIDERS)("%s", (provider) => {
  test("takes the whole mail, tagged and untracked, from a route with a name", async () => {
    const api = held(await startMailApi(provider));
    const { compose, send } = transportForTest({
      ...api.settings("EU_2__"),
      POSTPROOF_ROUTES: "eu_2",
      MAIL_FROM: '"Bücher, \\"Acme\\"" <verify@acme.example>',
      POSTPROOF_REPLY_TO: "help@acme.example",
    });
    const mail = compose("o'neil+shop@example.test");
    const outcome = await send(mail);
    expect(api.seen.invalid).toEqual([]);
    const [taken] = api.mails;
    expect(outcome.kind).toBe("sent");
    expect(outcome.providerMessageId).toBe(taken.id);
    expect(taken).toMatchObject({
      from: { name: 'Bücher, "Acme"', address: "verify@acme.example" },
      replyTo: { address: "help@acme.example" },
      to: [mail.to],
      subject: mail.subject,
      text: mail.text,
      html: mail.html,
      messageId: mail.messageId,
      tags: { postproof_attempt: mail.attemptId, postproof_route: "eu_2" },
    });
    expect(taken.isTracked).toBeFalsy();
    expect(taken.headers.get("x-postproof-route")).toBe("eu_2");
  });

  test("each of its refusals is read rightly, and no call is repeated", async () => {
    const { api, send } = await sendingBy(provider);
    const expected = {
      ...READINGS,
      ...OWN_READINGS[provider],
      error: ERROR_READINGS[provider] ?? "uncertain no_reply",
    };
    const read = {};
    for (const fault of Object.keys(expected)) {
      await api.setFault(fault);
      const { kind, reason } = await send();
      read[fault] = `${kind} ${reason}`;
    }
    expect(read).toEqual(expected);
    expect(api.seen.calls).toBe(Object.keys(expected).length - 1);
  });

  test("a check sends no mail, and finds a wrong key or a closed port", async () => {
    const { api, transport } = await sendingBy(provider);
    expect(await transport.check()).toBeUndefined();
    await api.setFault("auth");
    // The generic call has no other form than a mail.
    expect((await transport.check())?.reason).toBe(provider === "generic" ? undefined : "relay_auth");
    await api.setFault("down");
    expect(await transport.check()).toMatchObject({ reason: "relay_unreachable" });
    expect(api.mails).toEqual([]);
  });
});

test.each(["sendgrid", "mailgun", "resend", "generic"])(
  "the wait that %s asks for is passed on",
  async (provider) => {
    const { api, send } = await sendingBy(provider);
    await api.setFault("rate");
    expect((await send()).retryAfterSeconds).toBeOneOf([1, 2, 3]);
  },
);

test.each(["ses", "postmark", "sendgrid", "mailgun"])(
  "while %s answers every call with a 503, only the first try may have left",
  async (provider) => {
    const { api, send } = await sendingBy(provider);
    await api.setFault("unavailable");
    const held = { kind: "retry", reason: "relay_error" };
    expect([await send(), await send(), await send()]).toMatchObject([{ kind: "uncertain" }, held, held]);
    await api.setFault(undefined);
    expect(await send()).toMatchObject({ kind: "sent" });
    expect(api.mails).toHaveLength(1);
  },
);

test("a repeat after a lost answer is no copy at Resend, and has the same webhook-id at a generic endpoint", async () => {
  const taken = {};
  for (const provider of ["resend", "generic"]) {
    const { api, compose, send } = await sendingBy(provider);
    await api.setFault({ kind: "drop", delivered: true, times: 1 });
    const mail = compose();
    expect([(await send(mail)).kind, (await send(mail)).kind]).toEqual(["uncertain", "sent"]);
    expect(new Set(api.mails.map((one) => one.idempotencyKey ?? one.webhookId))).toEqual(
      new Set([mail.outboxId]),
    );
    taken[provider] = [api.mails.length, isIdempotent({ POSTPROOF_MAIL_PROVIDER: provider })];
  }
  expect(taken).toEqual({ resend: [1, true], generic: [2, false] });
});

test.each([
  ["a redirect", [307, "", { location: "/emails" }], { kind: "retry", reason: "relay_error" }],
  ["a page that is not the API's", [200, "<html>"], { kind: "uncertain" }],
  ["a refusal that nobody has seen", [400, { name: "novel", message: "No." }], { reason: "refusal_unclear" }],
  ["a refusal of a megabyte", [401, "x".repeat(2 ** 20)], { reason: "relay_auth" }],
  [
    "a 503 that asks for a wait",
    [503, "", { "retry-after": "9" }],
    { kind: "uncertain", retryAfterSeconds: 9 },
  ],
  ["null", [400, "null"], { reason: "refusal_unclear" }],
])("%s loses no mail", async (_, answer, expected) => {
  const { api, send } = await sendingBy("resend");
  await api.setFault({ answer });
  expect(await send()).toMatchObject(expected);
  expect(api.seen.calls).toBe(1);
});

test("a refusal that quotes the key is stored without it", async () => {
  const { api, send } = await sendingBy("resend");
  await api.setFault({ answer: [401, { message: `No such key: ${api.apiKey}` }] });
  expect((await send()).detail).toBe("HTTP 401 No such key: ***");
});

test("a call that hangs is uncertain at the deadline, at a cut-off and at the close", async () => {
  const { api, send, begin, transport } = await sendingBy("postmark", {
    POSTPROOF_SMTP_TIMEOUT_SECONDS: "1",
  });
  await api.setFault("hang");
  expect(await send()).toEqual({ kind: "uncertain", reason: "no_reply", detail: "No answer in 1 s" });
  const [first, second] = [begin(), begin()];
  await vi.waitFor(() => expect(api.seen.calls).toBe(3));
  expect(await first.cutOff()).toMatchObject({ kind: "uncertain", detail: "Cut off" });
  transport.close();
  expect(await second.outcome).toMatchObject({ kind: "uncertain", detail: "The worker stopped" });
});

test("nothing leaves without the worker's word, or after a cut-off", async () => {
  const { api, compose, send } = await sendingBy("postmark");
  expect(await send(compose(), { mayHandOver: () => false })).toEqual({
    kind: "retry",
    reason: "lease_lost",
  });
  expect(await send(compose(), { onCutOff: (cutOff) => cutOff("Cut off") })).toMatchObject({
    reason: "relay_unreachable",
  });
  await send();
  expect(api.seen.calls).toBe(1);
});

test("by default 64 calls run at once, on connections that are kept", async () => {
  const { api, send, transport } = await sendingBy("sendgrid");
  const round = () => Promise.all(Array.from({ length: transport.connections }, () => send()));
  for (let count = 0; count < 4; count++) await round();
  expect(api.mails).toHaveLength(256);
  expect(api.seen.connections).toBeLessThanOrEqual(128);
});

test("a private authority is trusted only where the route names it", async () => {
  const { file, tls } = privateCertificate();
  const { api, send } = await sendingBy("resend", {}, { tls });
  expect(await send()).toMatchObject({ kind: "retry", reason: "relay_tls" });
  const trusting = transportForTest({ ...api.settings(), POSTPROOF_MAIL_CA_FILE: file });
  expect(await trusting.send()).toMatchObject({ kind: "sent" });
});

test("Mailgun's check finds a domain that the account lacks", async () => {
  const { transport } = await sendingBy("mailgun", { POSTPROOF_MAILGUN_DOMAIN: "mg.acme.example" });
  expect(await transport.check()).toMatchObject({ reason: "sender_refused" });
});
