// Only ever imported as types. It never runs, so the client loads no zod.
import type { z } from "zod";
import type { attemptsPage } from "../contract/attempts.ts";
import type { batchItem } from "../contract/batch.ts";
import type { problem } from "../contract/problems.ts";
import type { erasure, user } from "../contract/users.ts";
import type {
  acceptance,
  cancellation,
  confirmation,
  requestBody,
  verificationStatus,
} from "../contract/verifications.ts";
import type { webhookEvent } from "../contract/webhooks.ts";

// The compiler spells out the inferred type of a constant, so the published declarations need no zod either.
type Plain<Value> = Value extends object ? { [Key in keyof Value]: Plain<Value[Key]> } : Value;
declare function shapeOf<Schema extends z.ZodType>(): Plain<z.input<Schema>>;

const shapes = {
  request: shapeOf<typeof requestBody>(),
  accepted: shapeOf<typeof acceptance>(),
  confirmed: shapeOf<typeof confirmation>(),
  status: shapeOf<typeof verificationStatus>(),
  cancelled: shapeOf<typeof cancellation>(),
  page: shapeOf<typeof attemptsPage>(),
  batchItem: shapeOf<typeof batchItem>(),
  user: shapeOf<typeof user>(),
  erased: shapeOf<typeof erasure>(),
  webhook: shapeOf<typeof webhookEvent>(),
  problem: shapeOf<typeof problem>(),
};

export type VerificationRequest = typeof shapes.request;
export type Accepted = typeof shapes.accepted;
export type Proof = { token: string } | { request_id: string; code: string };
export type Confirmed = typeof shapes.confirmed;
export type Status = typeof shapes.status;
export type Cancelled = typeof shapes.cancelled;

export type AttemptsQuery = { cursor?: string; limit?: number } & (
  | { correlation_id: string }
  | { request_id: string }
  | { email: string }
  | { user_id: string | number }
);
export type AttemptsPage = typeof shapes.page;
export type Attempt = AttemptsPage["attempts"][number];
export type Refusal = AttemptsPage["refusals"][number];

export type Problem = typeof shapes.problem;
export type ProblemCode = Problem["code"];

export type BatchItem = typeof shapes.batchItem;
export type BatchResults = { results: (Accepted | Problem)[] };
export type User = typeof shapes.user;
export type Erased = typeof shapes.erased;
export type WebhookEvent = typeof shapes.webhook;
