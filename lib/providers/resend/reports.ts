import { z } from "zod";
import { amazonBounce } from "../bounce-reason.ts";
import { type Adapter, echoedHeaders, lenient, type Report, text } from "../report.ts";
import { standardSignature } from "../standard-signature.ts";

const event = z.object({
  type: z.string(),
  data: z.object({
    email_id: text,
    message_id: text,
    headers: echoedHeaders,
    to: lenient(z.array(z.string())),
    bounce: lenient(
      z.object({
        type: text,
        subType: text,
        message: text,
        diagnosticCode: lenient(z.array(z.string().nullable())),
      }),
    ),
    failed: lenient(z.object({ reason: text })),
  }),
});

const MEANINGS: Record<string, Pick<Report, "type" | "reason">> = {
  "email.sent": { type: "provider.accepted" },
  "email.delivered": { type: "provider.delivered" },
  "email.delivery_delayed": { type: "provider.deferred" },
  "email.complained": { type: "provider.complained" },
  "email.failed": { type: "provider.bounced", reason: "message_refused" },
  "email.suppressed": { type: "provider.bounced", reason: "provider_suppressed" },
};

function reportOf({ type, data }: z.infer<typeof event>): Report | undefined {
  const { bounce } = data;
  const reply = bounce?.diagnosticCode?.join(" ").trim() || bounce?.message;
  const meaning =
    type === "email.bounced" ? amazonBounce(bounce?.type, bounce?.subType, reply) : MEANINGS[type];
  return (
    meaning && {
      ...meaning,
      attemptId: data.headers?.get("x-postproof-attempt-id"),
      messageId: data.message_id,
      providerMessageId: data.email_id,
      recipient: data.to?.[0],
      detail: reply ?? data.failed?.reason,
    }
  );
}

export const resend: Adapter = ({ POSTPROOF_RESEND_WEBHOOK_SECRET: secrets }) => {
  if (!secrets) return undefined;
  const refusalOf = standardSignature(secrets, "svix");
  return async (posted) => refusalOf(posted) ?? [event.transform(reportOf).safeParse(posted.readJson()).data];
};
