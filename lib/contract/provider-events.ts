import { z } from "zod";
import { optional, textField } from "./fields.ts";
import { BOUNCE_REASONS, REPORT_TYPES } from "./states.ts";

const choice = <const Values extends readonly string[]>(values: Values) =>
  z.enum(values, { error: `must be one of ${values.join(", ")}` });

/** The body of `generic`. The other providers send their own formats. */
export const genericReport = z.object({
  type: choice(REPORT_TYPES),
  data: z
    .strictObject({
      attempt_id: optional(z.guid("must be the mail's X-Postproof-Attempt-ID")),
      message_id: optional(textField),
      provider_message_id: optional(textField),
      route: optional(textField),
      email: optional(textField),
      reason: optional(choice(BOUNCE_REASONS)),
      detail: optional(textField),
    })
    .refine((data) => data.attempt_id ?? data.message_id ?? data.provider_message_id, {
      error: "needs attempt_id, message_id or provider_message_id",
    }),
});

/** `ignored` counts repeats, reports about other mail, and events that say nothing of delivery. */
export const reportReceipt = z.object({ recorded: z.int(), ignored: z.int() });
