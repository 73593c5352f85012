import type { z } from "zod";
import { isPublic } from "../base/caller.ts";
import type { CallContract, ParameterIn } from "../contract/call-contract.ts";
import { parametersIn } from "../contract/calls.ts";
import { idempotencyKeyField, MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH } from "../contract/fields.ts";
import { openFieldsOf } from "../contract/open-fields.ts";
import type { FieldError } from "../contract/problems.ts";
import type { Call } from "./call.ts";
import type { Sent } from "./endpoint.ts";
import { fieldErrorsOf } from "./reply.ts";

type BodyOf<Contract> = Contract extends { auth: "signature" }
  ? { bytes: Uint8Array }
  : Contract extends { envelope: infer Schema }
    ? { body: z.output<Schema> }
    : Contract extends { body: infer Schema }
      ? { body: z.output<Schema> }
      : unknown;

/** What a call's contract declares, parsed. A signed body stays bytes, since its signature is checked first. */
export type InputOf<Contract extends CallContract> = BodyOf<Contract> & {
  params: Record<ParameterIn<Contract["path"]>, string>;
} & (Contract extends { query: infer Schema } ? { query: z.output<Schema> } : unknown) &
  (Contract extends { takesIdempotencyKey: true } ? { idempotencyKey?: string } : unknown);

/** The value as its schema reads it, or nothing where faults have joined `errors`. */
export function read<Value>(schema: z.ZodType<Value>, given: unknown, errors: FieldError[], whole?: string) {
  const { data, error } = schema.safeParse(given);
  if (error) errors.push(...fieldErrorsOf(error, whole));
  return data;
}

function readIdempotencyKey({ request, caller }: Call, errors: FieldError[]) {
  const field = "Idempotency-Key";
  const given = request.headers.get("idempotency-key");
  const idempotencyKey = given === null ? undefined : read(idempotencyKeyField, given, errors, field);
  // A public caller who guesses an idempotency key would get its request ID, so these must be long.
  if (idempotencyKey && isPublic(caller) && idempotencyKey.length < MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH) {
    const message = `needs ${MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH} or more characters without an API key`;
    errors.push({ field, message });
  }
  return idempotencyKey;
}

/** Gives a fault for each field that was sent and is closed to a public caller. */
function createClosedCheck(schema: z.ZodType | undefined) {
  const openFields = schema && openFieldsOf(schema);
  return (given: unknown): FieldError[] =>
    Object.entries(Object(given))
      .filter(([field, value]) => value !== null && !openFields?.has(field))
      .map(([field]) => ({ field, message: "needs an API key" }));
}

/** Reads all that a contract declares. The input is whole only where there are no errors. */
export function createInputReader(contract: CallContract) {
  const parameters = parametersIn(contract.path);
  const bodySchema = contract.auth === "signature" ? undefined : (contract.envelope ?? contract.body);
  const [closedInQuery, closedInBody] = [createClosedCheck(contract.query), createClosedCheck(bodySchema)];

  return (call: Call, { params: givenParams, bytes }: Sent, givenBody: unknown) => {
    const errors: FieldError[] = [];
    const params: Record<string, string | undefined> = {};
    for (const [name, schema] of parameters) params[name] = read(schema, givenParams[name], errors, name);
    const givenQuery = contract.query && Object.fromEntries(new URL(call.request.url).searchParams);
    const query = contract.query && read(contract.query, givenQuery, errors);
    const body = bodySchema && read(bodySchema, givenBody, errors);
    const idempotencyKey = contract.takesIdempotencyKey && readIdempotencyKey(call, errors);
    if (query && isPublic(call.caller)) errors.push(...closedInQuery(givenQuery));
    if (body && isPublic(call.caller)) errors.push(...closedInBody(givenBody));
    return { input: { params, query, body, bytes, idempotencyKey }, errors };
  };
}
