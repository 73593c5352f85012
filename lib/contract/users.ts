import { z } from "zod";
import { emailField, timeField } from "./fields.ts";

/** `email` and `verified_at` are null until the user has proven an address. */
export const user = z.object({
  user_id: z.string(),
  email: z.string().nullable(),
  verified_at: timeField.nullable(),
});

export const addressErasureBody = z.strictObject({ email: emailField });

export const addressErasure = z.object({ status: z.literal("erased") });

export const erasure = addressErasure.extend({ user_id: z.string() });
