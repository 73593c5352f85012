import { z } from "zod";
import { amazonBounce } from "../bounce-reason.ts";
import { type Adapter, echoedHeaders, idsIn, lenient, ourTags, type Report, text } from "../report.ts";
import { standardSignature } from "../standard-signature.ts";

const event = z.object({
  type: z.string(),
  data: z.object({
    email_id: text,
    message_id: text,
    headers: echoedHeaders,
    tags: lenient(z.object(ourTags)),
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
    suppressed: lenient(z.object({ type: text, message: text })),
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

/** Resend's own paragraph on a kind of bounce, which is no server's reply. */
const STOCK_ADVICE = /^The (intended )?recipient['’]s email provider/;

function reportOf({ type, data }: z.infer<typeof event>): Report | undefined {
  const { bounce, failed, suppressed } = data;
  const said = bounce?.diagnosticCode?.join(" ").trim() || bounce?.message;
  const reply = STOCK_ADVICE.test(said ?? "") ? "" : said;
  const meaning =
    type === "email.bounced" ? amazonBounce(bounce?.type, bounce?.subType, reply) : MEANINGS[type];
  return (
    meaning && {
      ...meaning,
      ...idsIn(data.tags, data.headers),
      messageId: data.message_id,
      providerMessageId: data.email_id,
      recipient: data.to?.[0],
      detail:
        said ??
        failed?.reason ??
        (suppressed && [suppressed.type, suppressed.message].filter(Boolean).join(": ")),
    }
  );
}

export const resend: Adapter = ({ POSTPROOF_RESEND_WEBHOOK_SECRET: secrets }) => {
  if (!secrets) return undefined;
  const refusalOf = standardSignature(secrets, "svix");
  return async (posted) => refusalOf(posted) ?? [event.transform(reportOf).safeParse(posted.readJson()).data];
};
