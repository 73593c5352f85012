import { z } from "zod";
import { emailField, optional, timeField } from "./fields.ts";
import { USER_SOURCES } from "./states.ts";

// The host app's clock may be some minutes ahead of ours.
const MAX_AHEAD_MS = 3600_000;

/** All but `user_id` is null until the user has an address. */
export const user = z.object({
  user_id: z.string(),
  email: z.string().nullable(),
  verified_at: timeField.nullable(),
  source: z.enum(USER_SOURCES).nullable(),
});

export const userBody = z.strictObject({
  email: emailField,
  verified_at: optional(
    z.iso
      .datetime({
        offset: true,
        abort: true,
        error: "must be a time with its offset, such as 2024-02-01T09:30:00Z",
      })
      .describe("When the address was proven. Now, if it is left out.")
      .refine((text) => Date.parse(text) >= 0, "is before 1970")
      .refine((text) => Date.parse(text) <= Date.now() + MAX_AHEAD_MS, "is in the future"),
  ),
});

export const addressErasureBody = z.strictObject({ email: emailField });

export const addressErasure = z.object({ status: z.literal("erased") });

export const erasure = addressErasure.extend({ user_id: z.string() });
