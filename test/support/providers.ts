import { createHmac, generateKeyPairSync, randomBytes, randomUUID, sign } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { newSigningSecret } from "./host-app.ts";

// Stand-ins for the mail providers, after the formats in their documentation. Each finds our ID where the real
// one would, in the headers of the mail that it was given. `what` is delivered, deferred, dead, blocked, full or
// complained. `sign` gives the call, as of the time `at`.

const REPLIES = {
  delivered: "250 2.0.0 OK",
  deferred: "451 4.7.1 Greylisted, come back later",
  dead: "550 5.1.1 <ADDRESS>: no such user",
  blocked: "550 5.7.1 Client host [192.0.2.1] is on a block list",
  full: "552 5.2.2 The mailbox is over its quota",
};
const replyTo = (mail, what) => REPLIES[what]?.replace("ADDRESS", mail.to[0]);
const seconds = (at) => String(Math.floor(at.getTime() / 1000));
const isBounce = (what) => ["dead", "blocked", "full"].includes(what);

function standardCall(secret, prefix, event, at) {
  const [id, body] = [`msg_${randomUUID()}`, JSON.stringify(event)];
  const signature = new Webhook(secret).sign(id, at, body);
  return {
    body,
    headers: {
      [`${prefix}-id`]: id,
      [`${prefix}-timestamp`]: seconds(at),
      [`${prefix}-signature`]: signature,
    },
  };
}

const SNS_TOPIC = "arn:aws:sns:eu-west-1:123456789012:mail-events";
export const SNS_ORIGIN = "https://sns.eu-west-1.amazonaws.com";

function ses() {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  function signMessage(fields, at = new Date()) {
    const message = { MessageId: randomUUID(), Timestamp: at.toISOString(), TopicArn: SNS_TOPIC, ...fields };
    const {
      SignatureVersion = "2",
      SigningCertURL = `${SNS_ORIGIN}/SimpleNotificationService-0123abcd.pem`,
      ...signed
    } = message;
    const text = Object.keys(signed)
      .sort()
      .map((name) => `${name}\n${signed[name]}\n`);
    const Signature = sign(
      SignatureVersion === "1" ? "sha1" : "sha256",
      Buffer.from(text.join("")),
      privateKey,
    ).toString("base64");
    return {
      headers: { "content-type": "text/plain; charset=UTF-8" },
      body: JSON.stringify({ ...signed, SignatureVersion, Signature, SigningCertURL }),
    };
  }
  return {
    settings: { POSTPROOF_SES_TOPIC_ARN: SNS_TOPIC, POSTPROOF_SES_CONFIGURATION_SET: "verification" },
    certificate: publicKey.export({ type: "spki", format: "pem" }),
    signMessage,
    sign: (event, at) => signMessage({ Type: "Notification", Message: JSON.stringify(event) }, at),
    event(mail, what, id) {
      const pairs = mail.headers
        .get("x-ses-message-tags")
        .split(/, */)
        .map((pair) => pair.split("="));
      const tags = {
        "ses:configuration-set": [mail.headers.get("x-ses-configuration-set")],
        ...Object.fromEntries(pairs.map(([name, value]) => [name, [value]])),
      };
      const recipients = [{ emailAddress: mail.to[0], diagnosticCode: `smtp; ${replyTo(mail, what)}` }];
      const bounce = (bounceType, bounceSubType) => ({
        eventType: "Bounce",
        bounce: { bounceType, bounceSubType, bouncedRecipients: recipients },
      });
      const parts = {
        delivered: {
          eventType: "Delivery",
          delivery: { recipients: mail.to, smtpResponse: REPLIES.delivered },
        },
        deferred: {
          eventType: "DeliveryDelay",
          deliveryDelay: { delayType: "General", delayedRecipients: recipients },
        },
        dead: bounce("Permanent", "General"),
        blocked: bounce("Permanent", "General"),
        full: bounce("Transient", "MailboxFull"),
        complained: {
          eventType: "Complaint",
          complaint: { complaintSubType: null, complainedRecipients: [{ emailAddress: mail.to[0] }] },
        },
      };
      return { ...parts[what], mail: { messageId: id, destination: mail.to, tags } };
    },
  };
}

function postmark() {
  const password = `with:${randomUUID()}`;
  return {
    settings: { POSTPROOF_POSTMARK_WEBHOOK_SECRET: password },
    sign: (event) => ({
      body: JSON.stringify(event),
      headers: { authorization: `Basic ${btoa(`pm:${password}`)}` },
    }),
    event(mail, what, id) {
      const metadata = [...mail.headers].filter(([name]) => name.startsWith("x-pm-metadata-"));
      const Metadata = Object.fromEntries(metadata.map(([name, value]) => [name.slice(14), value]));
      const common = { MessageID: id, Metadata, Details: replyTo(mail, what) ?? "" };
      if (what === "delivered") return { ...common, RecordType: "Delivery", Recipient: mail.to[0] };
      const Type =
        { deferred: "Transient", full: "SoftBounce", complained: "SpamComplaint" }[what] ?? "HardBounce";
      return { ...common, RecordType: what === "complained" ? Type : "Bounce", Type, Email: mail.to[0] };
    },
  };
}

function sendgrid() {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  return {
    settings: {
      POSTPROOF_SENDGRID_WEBHOOK_KEY: publicKey.export({ type: "spki", format: "der" }).toString("base64"),
    },
    sign(events, at) {
      const body = `${JSON.stringify([events].flat())}\r\n`;
      const signature = sign("sha256", Buffer.from(seconds(at) + body), privateKey).toString("base64");
      const prefix = "x-twilio-email-event-webhook";
      return { body, headers: { [`${prefix}-timestamp`]: seconds(at), [`${prefix}-signature`]: signature } };
    },
    event: (mail, what, id) => ({
      ...JSON.parse(mail.headers.get("x-smtpapi")).unique_args,
      email: mail.to[0],
      sg_message_id: `${id}.filterdrecv-5645d9c87f-6r2ch-1-62C63B7D-A.0`,
      ...(isBounce(what)
        ? { event: "bounce", type: what === "blocked" ? what : "bounce", reason: replyTo(mail, what) }
        : { event: what === "complained" ? "spamreport" : what, response: replyTo(mail, what) }),
    }),
  };
}

function mailgun() {
  const key = randomBytes(16).toString("hex");
  return {
    settings: { POSTPROOF_MAILGUN_WEBHOOK_SECRET: key },
    sign(event, at) {
      const [timestamp, token] = [seconds(at), randomBytes(25).toString("hex")];
      const signature = createHmac("sha256", key)
        .update(timestamp + token)
        .digest("hex");
      return {
        headers: {},
        body: JSON.stringify({ signature: { timestamp, token, signature }, "event-data": event }),
      };
    },
    event(mail, what, id) {
      const reply = replyTo(mail, what);
      return {
        event: what === "delivered" || what === "complained" ? what : "failed",
        severity: what === "deferred" ? "temporary" : "permanent",
        recipient: mail.to[0],
        message: { headers: { "message-id": id } },
        "user-variables": JSON.parse(mail.headers.get("x-mailgun-variables")),
        "delivery-status": reply && {
          code: Number(reply.slice(0, 3)),
          message: reply.slice(4),
          description: "",
        },
      };
    },
  };
}

function resend() {
  const secret = newSigningSecret();
  return {
    settings: { POSTPROOF_RESEND_WEBHOOK_SECRET: secret },
    sign: (event, at) => standardCall(secret, "svix", event, at),
    event: (mail, what, id) => ({
      type: `email.${isBounce(what) ? "bounced" : what === "deferred" ? "delivery_delayed" : what}`,
      data: {
        email_id: id,
        message_id: mail.messageId,
        to: mail.to,
        ...(isBounce(what) && {
          bounce: { type: "Permanent", subType: "General", message: replyTo(mail, what) },
        }),
      },
    }),
  };
}

function generic() {
  const secret = newSigningSecret();
  return {
    settings: { POSTPROOF_GENERIC_WEBHOOK_SECRET: secret },
    sign: (event, at) => standardCall(secret, "webhook", event, at),
    event: (mail, what, id) => ({
      type: `provider.${isBounce(what) ? "bounced" : what}`,
      data: {
        attempt_id: mail.headers.get("x-postproof-attempt-id"),
        provider_message_id: id,
        email: mail.to[0],
        detail: replyTo(mail, what),
      },
    }),
  };
}

/** Each call makes a stand-in with a secret of its own. */
export const STAND_INS = { ses, postmark, sendgrid, mailgun, resend, generic };

/** A signed call, as a report adapter is given it. */
export const asPosted = ({ body, headers }) => ({
  headers: new Headers(headers),
  bytes: Buffer.from(body),
  readJson: () => JSON.parse(body),
});
