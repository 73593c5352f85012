import { once } from "node:events";
import { createServer } from "node:net";
import { afterEach, expect, test, vi } from "vitest";
import { startRelay } from "../../../cli/local/relay.ts";
import { held, privateCertificate, transportForTest } from "../../../test/support/transport.ts";

async function sendingTo(settings = {}, serverOptions = {}) {
  const mails = [];
  const relay = held(await startRelay((mail) => mails.push(mail), serverOptions));
  return { relay, mails, ...transportForTest({ SMTP_URL: relay.url, ...settings }) };
}

/** Ten tries at a time, as a worker begins. */
async function sendMany(send, count) {
  const outcomes = [];
  let left = count;
  const sendInTurn = async () => {
    while (left-- > 0) outcomes.push(await send());
  };
  await Promise.all(Array.from({ length: 10 }, sendInTurn));
  return new Set(outcomes.map(({ kind, reason = kind }) => reason));
}

/** Keeps every session busy until `count` tries are at their recipient, or have met the relay's limit. */
async function fill({ relay, compose, send }, tries, expectation) {
  relay.setFault("@slow.test", { kind: "stall", at: "recipient" });
  const sending = Array.from({ length: tries }, () => send(compose("fay@slow.test")));
  await vi.waitFor(expectation, 20_000);
  relay.setFault("@slow.test", undefined);
  return new Set((await Promise.all(sending)).map(({ kind }) => kind));
}

afterEach(() => vi.restoreAllMocks());

test.each([
  [{}, "verify.acme.test"],
  [{ PUBLIC_URL: "http://localhost:3000" }, "acme.example"],
  [{ PUBLIC_URL: "http://192.0.2.1" }, "acme.example"],
  [{ PUBLIC_URL: "http://[::1]" }, "acme.example"],
  [{ POSTPROOF_SMTP_EHLO_NAME: "out.acme.test" }, "out.acme.test"],
])("with %o it greets as %s", async (settings, name) => {
  const greetings = [];
  const onMailFrom = (_address, session, done) => done(void greetings.push(session.hostNameAppearsAs));
  await (await sendingTo(settings, { onMailFrom })).send();
  expect(greetings).toEqual([name]);
});

test("the relay's extensions are read from nodemailer, before any mail", async () => {
  const [offering, lacking] = [await sendingTo(), await sendingTo({}, { hideSMTPUTF8: true })];
  const mail = offering.compose("zoë@example.test");
  expect(await offering.send(mail)).toMatchObject({ kind: "sent" });
  expect(await lacking.send(mail)).toMatchObject({ kind: "failed", reason: "smtputf8_unsupported" });
});

test("a wrong password costs ten tries one sign-in", async () => {
  const { relay, send } = await sendingTo({ SMTP_USER: "acme", SMTP_PASSWORD: "hunter2" });
  await relay.setOutage("refuse-password");
  expect(await sendMany(send, 10)).toEqual(new Set(["relay_auth"]));
  expect(relay.seen.failedSignIns).toBe(1);
});

test("a relay that quotes the sign-in leaves no password in the outcome", async () => {
  const server = createServer((socket) => {
    socket.on("error", () => {}).write("220 Ready\r\n");
    socket.on("data", (bytes) => {
      const line = bytes.toString().trim();
      socket.write(
        line.startsWith("EHLO") ? "250 Hello\r\n" : `500 5.5.1 Command unrecognized: "${line}"\r\n`,
      );
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  held({ stop: () => void server.close() });
  const { send } = transportForTest({ SMTP_URL: `smtp://acme:hunter2@127.0.0.1:${server.address().port}` });
  expect((await send()).detail).toBe('500 5.5.1 Command unrecognized: "AUTH PLAIN ***"');
});

test("it settles at the connections that the relay allows, and tries for more a minute later", async () => {
  const sending = await sendingTo();
  const { relay, send, transport } = sending;
  await relay.setOutage({ kind: "limit", connections: 3 });
  const isSettled = () => expect([transport.connections, relay.tries("fay@slow.test")]).toEqual([3, 3]);
  expect(await fill(sending, 10, isSettled)).toEqual(new Set(["sent"]));
  expect(await sendMany(send, 300)).toEqual(new Set(["sent"]));
  expect(relay.seen.connections).toBeLessThanOrEqual(8);

  await relay.setOutage(undefined);
  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() + 61_000);
  expect(transport.connections).toBe(4);
  await fill(sending, 10, () =>
    expect([transport.connections, relay.tries("fay@slow.test")]).toEqual([10, 20]),
  );
});

test("refused recipients cost no connection", async () => {
  const { relay, compose, send } = await sendingTo({ POSTPROOF_SMTP_CONNECTIONS: "1" });
  relay.setFault("@dead.test", { kind: "reject" });
  for (const to of ["a@dead.test", "b@dead.test"])
    expect(await send(compose(to))).toMatchObject({ reason: "mailbox_unknown" });
  expect(await send()).toMatchObject({ kind: "sent" });
  expect(relay.seen.connections).toBe(1);
});

test.each([421, 452, 554])(
  "a kept session that the relay has dropped, or now ends with %i, is no outcome",
  async (responseCode) => {
    const served = new Set();
    const tooMany = Object.assign(new Error("One mail to a session"), { responseCode });
    const onMailFrom = (_address, { id }, done) => done(served.has(id) ? tooMany : void served.add(id));
    const { relay, mails, send } = await sendingTo({}, { onMailFrom });
    await send();
    relay.dropConnections();
    expect([await send(), await send()]).toMatchObject([{ kind: "sent" }, { kind: "sent" }]);
    expect(mails).toHaveLength(3);
  },
);

test.each([
  ["the greeting", (reached) => ({ onConnect: reached }), "relay_unreachable"],
  ["the sign-in", (reached) => ({ onAuth: reached }), "relay_unreachable"],
  ["the sender", (reached) => ({ onMailFrom: reached, hidePIPELINING: true }), "relay_unreachable"],
  ["the recipient", (reached) => ({ onRcptTo: reached }), "recipient_stalled"],
  ["the message", (reached) => ({ onData: (stream) => stream.on("end", reached).resume() }), "no_reply"],
])("a cut-off at %s ends the try and its socket", async (_, stallAt, reason) => {
  const { promise: reached, resolve } = Promise.withResolvers();
  const { relay, begin } = await sendingTo({ SMTP_USER: "acme", SMTP_PASSWORD: "hunter2" }, stallAt(resolve));
  const { cutOff } = begin();
  await reached;
  expect(await cutOff()).toMatchObject({ reason, detail: "Cut off" });
  await vi.waitFor(() => expect(relay.openConnections()).toBe(0));
});

test("closing ends a try on a kept session, and opens no other", async () => {
  const { relay, mails, compose, send, transport } = await sendingTo();
  await send();
  expect(await send(compose(), { onEnvelope: () => queueMicrotask(transport.close) })).toMatchObject({
    kind: "retry",
    detail: "The worker stopped",
  });
  expect([mails.length, relay.seen.connections]).toEqual([1, 1]);
});

test("a cut-off that comes late leaves the session to its next mail", async () => {
  const { relay, begin, send } = await sendingTo();
  const first = begin();
  await first.outcome;
  await first.cutOff();
  await send();
  expect(relay.seen.connections).toBe(1);
});

test("a check finds a refusal of us, passes over one of the recipient, and sends nothing", async () => {
  const { relay, mails, transport } = await sendingTo();
  expect(await transport.check()).toBeUndefined();
  relay.setFault("verify@acme.example", { kind: "reject" });
  expect(await transport.check()).toBeUndefined();
  await relay.setOutage("refuse-relaying");
  expect(await transport.check()).toMatchObject({ reason: "relay_denied" });
  expect(mails).toEqual([]);
});

test.each([
  ["smtp:", { disabledCommands: [] }],
  ["smtps:", { secure: true }],
])("over %s a private authority vouches for its own certificates only", async (scheme, serverOptions) => {
  const [own, other] = [privateCertificate(), privateCertificate()];
  const relay = held(await startRelay(() => {}, { ...serverOptions, ...own.tls }));
  const trusting = (file) =>
    transportForTest({ SMTP_URL: relay.url.replace("smtp:", scheme), POSTPROOF_MAIL_CA_FILE: file });
  const { send } = trusting(own.file);
  expect([await send(), await send()]).toMatchObject([{ kind: "sent" }, { kind: "sent" }]);
  relay.setFault("fay@example.test", { kind: "drop", at: "recipient", times: 1 });
  expect(await send()).toMatchObject({ reason: "connection_lost" });
  expect(await trusting(other.file).send()).toMatchObject({ reason: "relay_tls" });
  expect(() => trusting(own.file.replace("ca.pem", "key.pem"))).toThrow(
    /^POSTPROOF_MAIL_CA_FILE: .* not a certificate/,
  );
  await vi.waitFor(() => expect(relay.openConnections()).toBe(0));
});
