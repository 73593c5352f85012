import { expect, test } from "vitest";
import { asPosted, STAND_INS } from "../../test/support/providers.ts";
import { standInForSns } from "../../test/support/sns-host.ts";
import { systemForFile } from "../../test/support/system.ts";
import { generic } from "./generic/reports.ts";
import { mailgun } from "./mailgun/reports.ts";
import { postmark } from "./postmark/reports.ts";
import { resend } from "./resend/reports.ts";
import { sendgrid } from "./sendgrid/reports.ts";
import { ses } from "./ses/reports.ts";

const ADAPTERS = { ses, postmark, sendgrid, mailgun, resend, generic };
const standIns = Object.fromEntries(Object.entries(STAND_INS).map(([name, make]) => [name, make()]));
const settings = Object.assign({}, ...Object.values(standIns).map((standIn) => standIn.settings));
const amazon = await standInForSns(standIns.ses.certificate);
const { runtime } = await systemForFile({ ...settings, ...amazon.settings }, { worker: false });

async function read(name, event) {
  const posted = asPosted(standIns[name].sign(event, new Date()));
  const [report] = await ADAPTERS[name](runtime.settings)(posted, runtime);
  return report;
}

const attemptId = "7b0f0f0e-5a55-4c1e-9d0a-3f6a1c2b4d5e";
const tags = { postproof_attempt: attemptId, postproof_route: "backup" };
const headers = [
  { name: "X-Postproof-Attempt-ID", value: attemptId },
  { name: "X-Postproof-Route", value: "backup" },
];

test.each([
  [
    "ses",
    { eventType: "Send", mail: { tags: { postproof_attempt: [attemptId], postproof_route: ["backup"] } } },
  ],
  ["ses", { notificationType: "Delivery", mail: { headers } }],
  ["postmark", { RecordType: "Delivery", Metadata: tags }],
  ["sendgrid", { event: "delivered", ...tags }],
  ["mailgun", { event: "delivered", "user-variables": tags }],
  ["resend", { type: "email.delivered", data: { tags } }],
  ["resend", { type: "email.delivered", data: { tags: { category: "other" }, headers } }],
  ["generic", { type: "provider.delivered", data: { attempt_id: attemptId, route: "backup" } }],
])("a report of %s names its attempt and route (%#)", async (name, event) => {
  expect(await read(name, event)).toMatchObject({ attemptId, route: "backup" });
});

const fromResend = (bounce) => ({ type: "email.bounced", data: { bounce } });
const ADVICE = "The recipient's email provider sent a hard bounce. Such mail can harm your reputation.";
const BLOCK_LIST = "Your server is on our block list";

test.each([
  ["ses", { eventType: "Bounce", mail: {}, bounce: { bounceType: "Undetermined" } }, "undetermined"],
  ["resend", fromResend({ type: "Undetermined", subType: "Undetermined" }), "undetermined"],
  ["postmark", { RecordType: "Bounce", Type: "Unknown" }, "undetermined"],
  ["generic", { type: "provider.bounced", data: { attempt_id: attemptId } }, "undetermined"],
  ["resend", fromResend({ type: "Permanent", message: ADVICE }), "mailbox_unknown"],
  [
    "resend",
    fromResend({ type: "Permanent", message: ADVICE, diagnosticCode: [BLOCK_LIST] }),
    "recipient_refused",
  ],
  ["postmark", { RecordType: "Bounce", Type: "HardBounce", Details: BLOCK_LIST }, "recipient_refused"],
  ["sendgrid", { event: "bounce", type: "blocked", reason: "552 1 Mailbox not found" }, "mailbox_unknown"],
  ["sendgrid", { event: "bounce", type: "blocked", reason: "550 Go away" }, "recipient_refused"],
  ["mailgun", { event: "failed", severity: "permanent", reason: "old" }, "recipient_refused"],
])("%s's %j is a bounce: %s", async (name, event, reason) => {
  expect(await read(name, event)).toMatchObject({ type: "provider.bounced", reason });
});

test("Resend's reason for a suppression is kept", async () => {
  const suppressed = { type: "OnAccountSuppressionList", message: "It is on your list" };
  expect(await read("resend", { type: "email.suppressed", data: { suppressed } })).toMatchObject({
    reason: "provider_suppressed",
    detail: "OnAccountSuppressionList: It is on your list",
  });
});

test.each(["1@mg.example", "<1@mg.example>"])(
  "Mailgun's ID %s is kept without angle brackets",
  async (id) => {
    const event = { event: "delivered", message: { headers: { "message-id": id } } };
    expect(await read("mailgun", event)).toMatchObject({ providerMessageId: "1@mg.example" });
  },
);
