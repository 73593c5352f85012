import { createHash, createHmac, randomUUID } from "node:crypto";
import { z } from "zod";
import { jsonIn, partsOfMime } from "./parts.ts";

const tagText = z.string().regex(/^[\w-]{1,256}$/);
const status = z.enum(["ENABLED", "DISABLED"]).optional();
const sendEmail = z.strictObject({
  FromEmailAddress: z.string().optional(),
  Destination: z.strictObject({
    ToAddresses: z
      .array(z.string().regex(/^[!-~]+$/))
      .min(1)
      .max(50),
  }),
  Content: z.strictObject({ Raw: z.strictObject({ Data: z.base64() }) }),
  EmailTags: z.array(z.strictObject({ Name: tagText, Value: tagText })).default([]),
  ConfigurationSetName: z.string().optional(),
  ConfigurationOverrides: z
    .strictObject({ Tracking: z.strictObject({ OpenTrackingEnabled: status, ClickTrackingEnabled: status }) })
    .optional(),
});

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\d{8}\/us-east-1\/ses\/aws4_request), ?SignedHeaders=(\S+), ?Signature=(\w+)$/;

const error = (code, type, message) => [code, { message }, { "x-amzn-errortype": `${type}:` }];

/** What SES does to a message on its way. */
export const asSesDelivers = (raw) =>
  raw
    .toString()
    .replace(/^Message-ID: .*/m, `Message-ID: <${randomUUID()}@email.amazonses.com>`)
    .replace(/^Date: .*/m, "Date: Thu, 4 Mar 2027 05:06:07 +0000")
    .replace(/^X-SES-.*\r\n( .*\r\n)*/gm, "")
    .replaceAll("ses:no-track ", "");

export function ses() {
  const [accessKeyId, secret] = ["STANDINACCESSKEYID", `stand/in+${randomUUID()}`];
  return {
    apiKey: `${accessKeyId}:${secret}`,
    path: "/v2/email/outbound-emails",
    isSigned({ method, path, headers, bytes }) {
      const [, id, scope, names, signature] = AUTHORIZATION.exec(headers.authorization) ?? [];
      if (id !== accessKeyId || !names.includes("host")) return false;
      const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
      const request = [method, path, "", lines.join(""), names, sha256(bytes)].join("\n");
      const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(request)].join("\n");
      return signature === hmac(scope.split("/").reduce(hmac, `AWS4${secret}`), text).toString("hex");
    },
    async read(call) {
      const given = jsonIn(call, sendEmail);
      const tracking = given.ConfigurationOverrides?.Tracking;
      return {
        ...(await partsOfMime(Buffer.from(given.Content.Raw.Data, "base64"))),
        to: given.Destination.ToAddresses,
        tags: Object.fromEntries(given.EmailTags.map(({ Name, Value }) => [Name, Value])),
        isTracked:
          tracking?.ClickTrackingEnabled !== "DISABLED" || tracking?.OpenTrackingEnabled !== "DISABLED",
        configurationSet: given.ConfigurationSetName,
        sessionToken: call.headers["x-amz-security-token"],
      };
    },
    accept: (id = `0102018c0a1b2c3d-${randomUUID()}-000000`) => ({ id, answer: [200, { MessageId: id }] }),
    reads: (path, fault) =>
      path === "/v2/email/account"
        ? [
            200,
            {
              SendingEnabled: fault !== "account",
              SendQuota: {
                Max24HourSend: 200,
                MaxSendRate: 14,
                SentLast24Hours: fault === "quota" ? 200 : 0,
              },
            },
          ]
        : undefined,
    invalid: (message) => error(400, "BadRequestException", message),
    refusals: {
      auth: error(
        403,
        "UnrecognizedClientException",
        "The security token included in the request is invalid.",
      ),
      sender: error(400, "MailFromDomainNotVerifiedException", "Could not use the MAIL FROM domain."),
      quota: error(429, "TooManyRequestsException", "Daily message quota exceeded."),
      rate: error(429, "TooManyRequestsException", "Maximum sending rate exceeded."),
      account: error(400, "SendingPausedException", "Sending paused for this account."),
      // It does not say whose address it means.
      recipient: error(400, "BadRequestException", "Illegal address"),
      error: error(500, "InternalFailure", ""),
    },
  };
}
