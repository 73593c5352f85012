import { z } from "zod";
import { tagsOf } from "../headers.ts";
import { type OpenApi, postJson, retry, textsOf } from "../http/api.ts";
import { type HttpAnswer, jsonOf } from "../http/client.ts";
import type { Outcome, RetryReason } from "../outcome.ts";
import { createCallSigner } from "./sign.ts";

const BY_TYPE = new Map<string, RetryReason>([
  ["TooManyRequestsException", "relay_rate"],
  ["ThrottlingException", "relay_rate"],
  ["LimitExceededException", "relay_quota"],
  ["SendingPausedException", "relay_account"],
  ["AccountSuspendedException", "relay_account"],
  ["AccessDeniedException", "relay_account"],
  ["MailFromDomainNotVerifiedException", "sender_refused"],
  // The configuration set.
  ["NotFoundException", "relay_error"],
]);

const account = z.object({
  SendingEnabled: z.boolean().optional(),
  SendQuota: z.object({ Max24HourSend: z.number(), SentLast24Hours: z.number() }).optional(),
});

function errorOf(answer: HttpAnswer) {
  const { __type, message, Message } = textsOf(answer, "__type", "message", "Message");
  // The name may have a namespace before it, and a URL after it.
  const type = String(answer.headers["x-amzn-errortype"] ?? __type).replace(/^[^:]*#|:.*$/g, "");
  // After a wrong signature, later lines quote the signed headers, with a role's token among them.
  return { type, message: (message || Message).split("\n")[0] ?? "" };
}

function readCheck(answer: HttpAnswer): Outcome | "sound" | undefined {
  // The signature was good. A key that may only send is the right one to have.
  if (errorOf(answer).type === "AccessDeniedException") return "sound";
  const { SendingEnabled, SendQuota: quota } = account.safeParse(jsonOf(answer)).data ?? {};
  if (SendingEnabled === false) return retry("relay_account", "Sending is paused for this account");
  // A quota of -1 is no limit.
  if (!quota || quota.Max24HourSend < 0 || quota.SentLast24Hours < quota.Max24HourSend) return undefined;
  return retry("relay_quota", `The quota of ${quota.Max24HourSend} mails in 24 hours is spent`);
}

export const openApi: OpenApi = ({ route, settings, url, apiKey, writeMessage }) => {
  const sign = createCallSigner(url, apiKey);

  function reasonOf({ type, message }: ReturnType<typeof errorOf>): RetryReason | undefined {
    // A spent quota can come as too many requests.
    if (/daily message quota/i.test(message)) return "relay_quota";
    if (!/is not verified/i.test(message)) return BY_TYPE.get(type);
    // In the sandbox, recipients must be verified too.
    return settings.apps
      .values()
      .some((app) => message.toLowerCase().includes(app.MAIL_FROM.address.toLowerCase()))
      ? "sender_refused"
      : "relay_account";
  }

  return {
    async sendCall(mail) {
      if (/\P{ASCII}/u.test(mail.to)) {
        return {
          kind: "failed",
          reason: "smtputf8_unsupported",
          detail: "The address is not ASCII, and SES takes no other",
        };
      }
      return sign(
        postJson(
          "/v2/email/outbound-emails",
          {},
          {
            Destination: { ToAddresses: [mail.to] },
            Content: { Raw: { Data: (await writeMessage(mail)).toString("base64") } },
            EmailTags: Object.entries(tagsOf(mail, route)).map(([Name, Value]) => ({ Name, Value })),
            ConfigurationSetName: route.POSTPROOF_SES_CONFIGURATION_SET,
            ConfigurationOverrides: {
              Tracking: { ClickTrackingEnabled: "DISABLED", OpenTrackingEnabled: "DISABLED" },
            },
          },
        ),
      );
    },
    readSuccess: (answer) => textsOf(answer, "MessageId").MessageId || undefined,
    readRefusal(answer) {
      const error = errorOf(answer);
      const reason = answer.status < 500 ? reasonOf(error) : undefined;
      return {
        words: [error.type, error.message].filter(Boolean).join(": "),
        outcome: reason && retry(reason),
      };
    },
    checkCall: () => sign({ method: "GET", path: "/v2/email/account", headers: {} }),
    readCheck,
  };
};
