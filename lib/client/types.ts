import type { z } from "zod";
import type { AttemptEntry, AttemptsPage } from "../contract/attempts.ts";
import type { Problem, ProblemCode } from "../contract/problems.ts";
import type {
  acceptance,
  cancellation,
  confirmation,
  requestBody,
  verificationStatus,
} from "../contract/verifications.ts";

export type { AttemptEntry as Attempt, AttemptsPage, Problem, ProblemCode };

export type VerificationRequest = z.input<typeof requestBody>;
export type Accepted = z.infer<typeof acceptance>;
export type Proof = { token: string } | { request_id: string; code: string };
export type Confirmed = z.infer<typeof confirmation>;
export type Status = z.infer<typeof verificationStatus>;
export type Cancelled = z.infer<typeof cancellation>;

export type AttemptsQuery = { cursor?: string; limit?: number } & (
  | { correlation_id: string }
  | { request_id: string }
  | { email: string }
  | { user_id: string | number }
);

export type BatchItem = VerificationRequest & { idempotency_key?: string };
export type BatchResults = { results: (Accepted | Problem)[] };
export type User = { user_id: string; email: string | null; verified_at: string | null };
export type Erased = { status: "erased"; user_id: string };

export type WebhookEvent = {
  type: "verification.verified" | "verification.expired" | "verification.undeliverable";
  timestamp: string;
  data: Required<Pick<Confirmed, "request_id" | "user_id" | "email" | "verified_at" | "metadata">>;
};
