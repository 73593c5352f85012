import { randomUUID } from "node:crypto";
import { EventWebhook } from "@sendgrid/eventwebhook";
import MessageValidator from "sns-validator";
import { describe, expect, onTestFinished, test } from "vitest";
import { stranger } from "../../test/support/callers.ts";
import { SNS_ORIGIN, STAND_INS } from "../../test/support/providers.ts";
import { standInForSns } from "../../test/support/sns-host.ts";
import { systemForFile, uniqueEmail } from "../../test/support/system.ts";
import { addWeb } from "../../test/support/web.ts";
import { startWorker } from "../../worker/main.ts";
import { addressKeyOf, parseAddress } from "../base/address.ts";
import { readSuppressions } from "../deliveries/suppressions/read.ts";

const standIns = Object.fromEntries(Object.entries(STAND_INS).map(([name, make]) => [name, make()]));
const settings = Object.assign({}, ...Object.values(standIns).map((standIn) => standIn.settings));
const amazon = await standInForSns(standIns.ses.certificate);
const system = await systemForFile({ ...settings, ...amazon.settings }, { worker: false });
const { api } = await addWeb(system);

const post = (name, { body, headers }) =>
  api("POST", `/provider-events/${name}`, body, { key: null, headers });
const report = (name, event, at = new Date()) => post(name, standIns[name].sign(event, at));
const RECORDED = { status: 200, body: { recorded: 1, ignored: 0 } };
const IGNORED = { status: 200, body: { recorded: 0, ignored: 1 } };
const REFUSED = { status: 401, body: { code: "invalid_signature" } };

/** Mails that left with this provider's headers. */
async function sendThrough(name, count = 1) {
  const worker = await startWorker({
    ...system.runtime,
    settings: {
      ...system.runtime.settings,
      routes: [{ ...system.runtime.settings.routes[0], POSTPROOF_MAIL_PROVIDER: name }],
    },
  });
  const sendOne = async () => {
    const email = uniqueEmail();
    const { requestId } = await system.request(email);
    await system.attemptOnce(requestId, { status: "sent" });
    const state = async () => {
      const [attempt] = await system.story(requestId);
      const [suppression] = await readSuppressions(system.runtime.db, [
        addressKeyOf("default", parseAddress(email)),
      ]);
      const reports = attempt.events.filter(({ type }) => type.startsWith("provider."));
      return {
        ...attempt,
        reports: reports.map(({ type }) => type),
        suppressed: suppression?.reason ?? null,
      };
    };
    return { ...(await system.mailTo(email)), state };
  };
  return Promise.all(Array.from({ length: count }, sendOne)).finally(worker.stop);
}

const MEANINGS = {
  delivered: { reports: ["provider.delivered"], status: "sent", suppressed: null },
  deferred: { reports: ["provider.deferred"], status: "sent", suppressed: null },
  dead: {
    reports: ["provider.bounced"],
    status: "failed",
    reason: "mailbox_unknown",
    suppressed: "mailbox_unknown",
  },
  blocked: { reports: ["provider.bounced"], status: "failed", reason: "recipient_refused", suppressed: null },
  full: { reports: ["provider.bounced"], status: "failed", reason: "mailbox_full", suppressed: null },
  complained: { reports: ["provider.complained"], status: "sent", suppressed: "complaint" },
};

describe.each(Object.keys(STAND_INS))("%s", (name) => {
  const standIn = standIns[name];

  test("each kind of report is recorded once, without the address", async () => {
    const mails = await sendThrough(name, 6);
    for (const [index, [what, meaning]] of Object.entries(MEANINGS).entries()) {
      const [mail, id] = [mails[index], randomUUID()];
      const call = standIn.sign(standIn.event(mail, what, id), new Date());
      expect(await post(name, call), what).toMatchObject(RECORDED);
      expect(await post(name, call), what).toMatchObject(IGNORED);
      const state = await mail.state();
      expect(state, what).toMatchObject({ ...meaning, provider_message_id: id });
      expect(JSON.stringify([state, system.logs])).not.toContain(mail.to[0]);
    }
  });

  test("unsigned, forged and stale reports are refused, and those about other mail ignored", async () => {
    const [mail] = await sendThrough(name);
    const event = standIn.event(mail, "dead", randomUUID());
    expect(await post(name, { body: JSON.stringify(event), headers: {} })).toMatchObject(REFUSED);
    expect(await post(name, { body: "not JSON", headers: {} })).toMatchObject(REFUSED);
    expect(await post(name, STAND_INS[name]().sign(event, new Date()))).toMatchObject(REFUSED);
    for (const hours of name === "postmark" ? [] : [name === "mailgun" ? -10 : -2, 2]) {
      expect(await report(name, event, new Date(Date.now() + hours * 3600_000))).toMatchObject(REFUSED);
    }
    const otherIds = JSON.stringify(event).replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, () =>
      randomUUID(),
    );
    expect(await report(name, JSON.parse(otherIds))).toMatchObject(IGNORED);
    const aCopy = standIn.event({ ...mail, to: ["archive@acme.example"] }, "dead", randomUUID());
    expect(await report(name, aCopy)).toMatchObject(IGNORED);
    expect(await mail.state()).toMatchObject({ status: "sent", reports: [], suppressed: null });
  });
});

test("a provider is off until its secret is set", async () => {
  const { operations } = await system.addRuntime(
    Object.fromEntries(Object.keys(settings).map((name) => [name, ""])),
  );
  for (const name of Object.keys(STAND_INS)) {
    const posted = { headers: new Headers(), bytes: new Uint8Array(), readJson: () => ({}) };
    expect(await operations.receiveReports(name, posted, stranger())).toEqual({ refused: "provider_off" });
  }
  expect((await post("constructor", { body: "{}" })).status).toBe(404);
});

test("the mail turns tracking off, and bears an idempotency key where there is one", async () => {
  const headersVia = async (name) => Object.fromEntries((await sendThrough(name))[0].headers);
  expect(await headersVia("postmark")).toMatchObject({ "x-pm-tracklinks": "None" });
  expect(await headersVia("mailgun")).toMatchObject({ "x-mailgun-track": "no" });
  expect(JSON.parse((await headersVia("sendgrid"))["x-smtpapi"]).filters.clicktrack).toEqual({
    settings: { enable: 0 },
  });
  expect((await sendThrough("ses"))[0].html).toContain("ses:no-track");
  const [mail] = await sendThrough("resend");
  expect(mail.headers.get("resend-idempotency-key")).toBe((await mail.state()).outbox.id);
});

test("Mailgun's signature cannot be moved to another event", async () => {
  const [mail] = await sendThrough("mailgun");
  const { mailgun } = standIns;
  const call = mailgun.sign(mailgun.event(mail, "delivered", "id"), new Date());
  expect(await post("mailgun", call)).toMatchObject(RECORDED);
  const body = JSON.stringify({ ...JSON.parse(call.body), "event-data": mailgun.event(mail, "dead", "id") });
  expect(await post("mailgun", { body })).toMatchObject(REFUSED);
});

test("Mailgun's last repeat of a report is taken, and its token is kept for as long as it is fresh", async () => {
  const [mail] = await sendThrough("mailgun");
  const { mailgun } = standIns;
  const call = mailgun.sign(mailgun.event(mail, "dead", "id"), new Date(Date.now() - 8 * 3600_000));
  expect(await post("mailgun", call)).toMatchObject(RECORDED);
  const soonGone = "select from postproof.report_tokens where expires_at < now() + interval '9.5 hours'";
  expect(await system.sql(soonGone)).toEqual([]);
});

test("SendGrid's own library agrees on signatures, and one odd event does not lose its batch", async () => {
  const [mail] = await sendThrough("sendgrid");
  const { sendgrid } = standIns;
  const delivered = sendgrid.event(mail, "delivered", "id");
  const others = Array.from({ length: 2000 }, () => ({ event: "delivered", sg_message_id: randomUUID() }));
  const call = sendgrid.sign(
    [null, { ...delivered, event: "open" }, ...others, delivered, delivered],
    new Date(),
  );
  const library = new EventWebhook();
  const key = library.convertPublicKeyToECDSA(settings.POSTPROOF_SENDGRID_WEBHOOK_KEY);
  const [timestamp, signature] = Object.values(call.headers);
  for (const body of [call.body.trim(), call.body]) {
    const { status } = await post("sendgrid", { ...call, body });
    expect([status === 200, library.verifySignature(key, body, signature, timestamp)]).toEqual([
      body === call.body,
      body === call.body,
    ]);
  }
  expect(await mail.state()).toMatchObject({ reports: ["provider.delivered"] });
});

test("a generic report that is signed but wrong is told why", async () => {
  expect((await report("generic", { type: "bounce", data: { attemptId: "x" } })).body).toMatchObject({
    status: 422,
    detail: expect.stringMatching(
      /type must be one of provider.accepted.*data.attemptId is not a known field/,
    ),
  });
});

describe("SNS", () => {
  const SubscribeURL = `${SNS_ORIGIN}/?Action=ConfirmSubscription&Token=abc`;
  const subscribe = (more) =>
    standIns.ses.signMessage({
      Type: "SubscriptionConfirmation",
      Message: "Hello",
      Token: "abc",
      SubscribeURL,
      ...more,
    });

  test("a subscription to the configured topic is confirmed", async () => {
    expect(await post("ses", subscribe())).toMatchObject(IGNORED);
    expect(amazon.visits.at(-1)).toBe(SubscribeURL);
  });

  test.each(["1", "2"])(
    "Amazon's own validator agrees on signatures of version %s",
    async (SignatureVersion) => {
      const notice = { Type: "Notification", Message: "Grüße\n", SignatureVersion };
      const calls = [notice, { ...notice, Subject: "Hello" }].map((fields) =>
        standIns.ses.signMessage(fields),
      );
      for (const { body } of [...calls, subscribe({ SignatureVersion })]) {
        for (const change of [{}, { Message: "Other" }, { Subject: "Other" }, { Signature: "AAAA" }]) {
          const message = { ...JSON.parse(body), ...change };
          const { status } = await post("ses", { body: JSON.stringify(message) });
          const error = await new Promise((resolve) => new MessageValidator().validate(message, resolve));
          expect([status, error === null]).toEqual(Object.keys(change).length ? [401, false] : [200, true]);
        }
      }
    },
  );

  test("nothing is fetched for another topic, or from another host or path", async () => {
    await post("ses", subscribe());
    amazon.visits.length = 0;
    const pem = "SimpleNotificationService-0123abcd.pem";
    for (const change of [
      { TopicArn: "arn:aws:sns:eu-west-1:999999999999:mail-events" },
      { SubscribeURL: "https://elsewhere.example/?Action=ConfirmSubscription" },
      { SubscribeURL: `${SNS_ORIGIN}@elsewhere.example/` },
      { SigningCertURL: `${SNS_ORIGIN}.elsewhere.example/${pem}` },
      { SigningCertURL: `${SNS_ORIGIN}/${pem}?again=1.pem` },
    ]) {
      expect(await post("ses", subscribe(change))).toMatchObject(REFUSED);
    }
    const notice = JSON.parse(standIns.ses.sign("plain text").body);
    const body = JSON.stringify({ ...notice, SigningCertUrl: `${SNS_ORIGIN}/another.pem` });
    expect(await post("ses", { body })).toMatchObject(IGNORED);
    expect(amazon.visits).toEqual([]);
  });

  test("where Amazon does not answer, SNS is asked to come again", async () => {
    amazon.status = 500;
    onTestFinished(() => Object.assign(amazon, { status: 200 }) && undefined);
    const SigningCertURL = `${SNS_ORIGIN}/SimpleNotificationService-new.pem`;
    expect((await post("ses", subscribe({ SigningCertURL }))).status).toBe(503);
    expect((await post("ses", subscribe())).status).toBe(503);
  });
});
