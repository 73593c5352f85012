import { z } from "zod";
import { timeField } from "./fields.ts";

/** `email` and `verified_at` are null until the user has proven an address. */
export const user = z.object({
  user_id: z.string(),
  email: z.string().nullable(),
  verified_at: timeField.nullable(),
});

export const erasure = z.object({ status: z.literal("erased"), user_id: z.string() });
