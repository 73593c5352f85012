import { z } from "zod";
import { attemptEntry, attemptEvent, attemptsPage, attemptsSearchBody, refusalEntry } from "./attempts.ts";
import { batchBody, batchItem, batchResults } from "./batch.ts";
import { problem } from "./problems.ts";
import { addressErasure, addressErasureBody, erasure, user } from "./users.ts";
import {
  acceptance,
  cancellation,
  confirmation,
  confirmBody,
  requestBody,
  verificationStatus,
} from "./verifications.ts";
import { webhookEvent } from "./webhooks.ts";

/** The schemas that generated clients get as named types. */
const NAMED: Record<string, z.ZodType> = {
  VerificationRequest: requestBody,
  Accepted: acceptance,
  Proof: confirmBody,
  Confirmed: confirmation,
  Status: verificationStatus,
  Cancelled: cancellation,
  AttemptsSearch: attemptsSearchBody,
  AttemptsPage: attemptsPage,
  Attempt: attemptEntry,
  AttemptEvent: attemptEvent,
  Refusal: refusalEntry,
  Batch: batchBody,
  BatchItem: batchItem,
  BatchResults: batchResults,
  User: user,
  Erased: erasure,
  AddressToErase: addressErasureBody,
  AddressErased: addressErasure,
  WebhookEvent: webhookEvent,
  Problem: problem,
};

const schemaUri = (name: string) => `#/components/schemas/${name}`;

/** Zod spells out what `date-time` and `integer` already say, which trips generators for other languages. */
function override({ jsonSchema: schema }: { jsonSchema: z.core.JSONSchema.BaseSchema }) {
  if (schema.format) delete schema.pattern;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
}

// As input, an answer's object stays open, so that a field added later breaks no generated client.
const AS_SENT = { io: "input", override } as const;
const bare = ({ $schema, $id, ...schema }: z.core.JSONSchema.BaseSchema) => schema;
export const inline = (schema: z.ZodType) => bare(z.toJSONSchema(schema, AS_SENT));

export function namedSchemas() {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(NAMED)) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { ...AS_SENT, uri: schemaUri });
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, bare(schema)]));
}

export function content(schema: z.ZodType, type = "application/json") {
  const name = Object.keys(NAMED).find((name) => NAMED[name] === schema);
  return { [type]: { schema: name ? { $ref: schemaUri(name) } : inline(schema) } };
}
