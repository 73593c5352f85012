import { z } from "zod";
import { timeField } from "./fields.ts";
import { WEBHOOK_TYPES } from "./states.ts";
import { proofDetails } from "./verifications.ts";

export const webhookEvent = z.object({
  type: z.enum(WEBHOOK_TYPES),
  /** When the change happened, not when this try left. */
  timestamp: timeField,
  /** `request_id` is the verification's first: the one that the host app was given. */
  data: proofDetails.required().extend({ request_id: z.string(), app: z.string() }),
});

export type WebhookEvent = z.infer<typeof webhookEvent>;
