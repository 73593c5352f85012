// Only ever imported as types. It never runs, so the client loads no zod.
import type { z } from "zod";
import type { attemptsPage, attemptsQuery, attemptsSearchBody } from "../../../lib/contract/attempts.ts";
import type { batchItem, batchResults } from "../../../lib/contract/batch.ts";
import type { problem } from "../../../lib/contract/problems.ts";
import type { addressErasure, erasure, user, userBody } from "../../../lib/contract/users.ts";
import type {
  acceptance,
  cancellation,
  confirmation,
  confirmBody,
  requestBody,
  verificationStatus,
} from "../../../lib/contract/verifications.ts";
import type { webhookEvent } from "../../../lib/contract/webhooks.ts";

// The compiler spells out the inferred type of a constant, so the published declarations need no zod either.
type Plain<Value> = Value extends object ? { [Key in keyof Value]: Plain<Value[Key]> } : Value;
declare function shapeOf<Schema extends z.ZodType>(): Plain<z.input<Schema>>;

const shapes = {
  request: shapeOf<typeof requestBody>(),
  accepted: shapeOf<typeof acceptance>(),
  proof: shapeOf<typeof confirmBody>(),
  confirmed: shapeOf<typeof confirmation>(),
  status: shapeOf<typeof verificationStatus>(),
  cancelled: shapeOf<typeof cancellation>(),
  query: shapeOf<typeof attemptsQuery>(),
  search: shapeOf<typeof attemptsSearchBody>(),
  page: shapeOf<typeof attemptsPage>(),
  batchItem: shapeOf<typeof batchItem>(),
  batchResults: shapeOf<typeof batchResults>(),
  user: shapeOf<typeof user>(),
  userAddress: shapeOf<typeof userBody>(),
  erased: shapeOf<typeof erasure>(),
  addressErased: shapeOf<typeof addressErasure>(),
  webhook: shapeOf<typeof webhookEvent>(),
  problem: shapeOf<typeof problem>(),
};

/** `Shape` with the fields `Given` of a `Choice` present, which a schema's own type leaves optional. */
type With<Shape, Choice extends keyof Shape, Given extends Choice> = Omit<Shape, Choice> & {
  [Field in Given]-?: NonNullable<Shape[Field]>;
};
type ProofField = "token" | "request_id" | "email" | "user_id" | "code";
type ProofWith<Given extends ProofField> = With<typeof shapes.proof, ProofField, Given>;
type QueryBy<Id extends "correlation_id" | "request_id"> = With<
  typeof shapes.query,
  "correlation_id" | "request_id",
  Id
>;
type SearchBy<Person extends "email" | "user_id"> = With<typeof shapes.search, "email" | "user_id", Person>;

/** Only a `reverify` may leave the address out. */
type Addressed<Shape> = Shape & ({ email: string } | { purpose: "reverify"; user_id: string | number });

export type VerificationRequest = Addressed<typeof shapes.request>;
export type Accepted = typeof shapes.accepted;
export type Proof =
  | Omit<ProofWith<"token">, "purpose">
  | Omit<ProofWith<"request_id" | "code">, "purpose">
  | ProofWith<"email" | "code">
  | ProofWith<"user_id" | "code">;
export type Confirmed = typeof shapes.confirmed;
export type Status = typeof shapes.status;
export type Cancelled = typeof shapes.cancelled;

export type AttemptsQuery =
  QueryBy<"correlation_id"> | QueryBy<"request_id"> | SearchBy<"email"> | SearchBy<"user_id">;
export type AttemptsPage = typeof shapes.page;
export type Attempt = AttemptsPage["attempts"][number];
export type Refusal = AttemptsPage["refusals"][number];

export type Problem = typeof shapes.problem;
export type ProblemCode = Problem["code"];

export type BatchItem = Addressed<typeof shapes.batchItem>;
export type BatchResults = typeof shapes.batchResults;
export type User = typeof shapes.user;
export type UserAddress = typeof shapes.userAddress;
export type Erased = typeof shapes.erased;
export type AddressErased = typeof shapes.addressErased;
export type WebhookEvent = typeof shapes.webhook;
