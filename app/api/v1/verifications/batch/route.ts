import { answerBatch, BATCH_DEADLINE_MS } from "../../../../../lib/http/batch.ts";
import { MAX_BULK_BODY_BYTES } from "../../../../../lib/http/body.ts";
import { endpoint } from "../../../../../lib/http/endpoint.ts";

export const POST = endpoint(
  { key: "required", body: MAX_BULK_BODY_BYTES, deadlineMs: BATCH_DEADLINE_MS },
  answerBatch,
);
