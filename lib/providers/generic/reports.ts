import { genericReport } from "../../contract/provider-events.ts";
import { bounceReason } from "../bounce-reason.ts";
import type { Adapter } from "../report.ts";
import { standardSignature } from "../standard-signature.ts";

/** For a relay of one's own, or a provider that has no adapter. */
export const generic: Adapter = ({ POSTPROOF_GENERIC_WEBHOOK_SECRET: secrets }) => {
  if (!secrets) return undefined;
  const refusalOf = standardSignature(secrets, "webhook");
  return async (posted) => {
    const refusal = refusalOf(posted);
    if (refusal) return refusal;
    const { data: event, error } = genericReport.safeParse(posted.readJson());
    if (error) return { refused: "malformed", error };
    const { type, data } = event;
    return [
      {
        type,
        attemptId: data.attempt_id,
        messageId: data.message_id,
        providerMessageId: data.provider_message_id,
        route: data.route,
        recipient: data.email,
        reason: data.reason ?? bounceReason(data.detail),
        detail: data.detail,
      },
    ];
  };
};
