import { z } from "zod";
import { idempotencyKeyField, optional } from "./fields.ts";
import { problem } from "./problems.ts";
import { acceptance, requestBody } from "./verifications.ts";

const MAX_BATCH_ITEMS = 1000;
/** One user's items take a commit each, in turn, and only the last of them is mailed. */
export const MAX_BATCH_ITEMS_PER_USER = 50;

export const batchItem = requestBody.safeExtend({ idempotency_key: optional(idempotencyKeyField) });

const batchOf = <Item extends z.ZodType>(item: Item) =>
  z.strictObject({
    items: z
      .array(item, { error: ({ input }) => (input == null ? "is required" : "must be a list") })
      .max(MAX_BATCH_ITEMS, `has more than ${MAX_BATCH_ITEMS} entries`),
  });

/** What a caller means to send. */
export const batchBody = batchOf(batchItem);
/** What is checked of the whole: a wrong item is refused alone. */
export const batchEnvelope = batchOf(z.unknown());

export const batchResults = z.object({ results: z.array(z.union([acceptance, problem])) });
