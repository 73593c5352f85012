import { z } from "zod";
import { ADDRESS_FAULTS, parseAddress } from "../base/address.ts";

const MAX_METADATA_BYTES = 4096;
const MAX_METADATA_DEPTH = 32;
const MAX_USER_ID_LENGTH = 255;
const TOO_LARGE = "is too large for JSON to hold exactly: send it as a string";

/** `null` is absence. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);

export const textField = z.string({
  error: ({ input }) => (input == null ? "is required" : "must be a string"),
});

/** PostgreSQL can store neither a NUL nor half of a surrogate pair. */
export const isStorable = (text: string) => text.isWellFormed() && !text.includes("\0");

export const printable = (max: number) =>
  textField
    .min(1, "is empty")
    .max(max, `is longer than ${max} characters`)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "has a control character or broken Unicode");

/** Such text with its padding removed. JSON Schema sees only the first step of a pipe, so the limit is restated. */
export const trimmed = (max: number) =>
  textField.trim().pipe(printable(max)).meta({ minLength: 1, maxLength: max });

export const emailField = textField
  .meta({ description: "One address, as typed. Padding is removed.", examples: ["jo@example.test"] })
  .transform((typed, context) => {
    const address = parseAddress(typed);
    if (!("fault" in address)) return address;
    context.addIssue({ code: "custom", message: ADDRESS_FAULTS[address.fault] });
    return z.NEVER;
  });

/** It stands in mail and pages, so it may neither start a line nor reverse the text around it. */
export const actionField = trimmed(120)
  .refine(
    (text) => !/[\p{Zl}\p{Zp}\u202a-\u202e]/u.test(text),
    "has a line break, or a character that overrides the direction of text",
  )
  .meta({
    minLength: 1,
    maxLength: 120,
    description: "What the person agrees to, as plain text. Shown in mail and pages, and never logged.",
    examples: ["Delete the workspace Oak"],
  });

export const clientIpField = textField
  .trim()
  .pipe(z.union([z.ipv4(), z.ipv6()], { error: "must be one IPv4 or IPv6 address, without a port" }))
  .meta({
    description: "The person's IP address. The budgets per IP address then apply to it.",
    examples: ["203.0.113.7"],
  });

export const userIdText = printable(MAX_USER_ID_LENGTH);

/** `42` and `"42"` are the same user. */
export const userIdField = z
  .union(
    [z.string().meta({ minLength: 1, maxLength: MAX_USER_ID_LENGTH }), z.number().meta({ type: "integer" })],
    { error: "must be a string or a whole number" },
  )
  .describe('The host app\'s ID for the user. 42 and "42" are the same.')
  .transform((id, context) => {
    if (typeof id === "string" || Number.isSafeInteger(id)) return String(id);
    context.addIssue({
      code: "custom",
      message: Number.isInteger(id) ? TOO_LARGE : "must be a whole number",
    });
    return z.NEVER;
  })
  .pipe(userIdText);

function faultIn(value: unknown, path: string[]): { path: string[]; message: string } | undefined {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    return { path, message: TOO_LARGE };
  if (typeof value === "string" && !isStorable(value))
    return { path, message: "has a NUL or broken Unicode" };
  if (typeof value !== "object" || value === null) return undefined;
  if (path.length >= MAX_METADATA_DEPTH)
    return { path: [], message: `is nested over ${MAX_METADATA_DEPTH} deep` };
  for (const [name, inner] of Object.entries(value)) {
    const fault = faultIn(name, path) ?? faultIn(inner, [...path, name]);
    if (fault) return fault;
  }
  return undefined;
}

export const metadataField = z
  .record(z.string(), z.unknown(), { error: "must be an object" })
  .describe(`Returned with the proof. At most ${MAX_METADATA_BYTES} bytes as JSON.`)
  .superRefine((metadata, context) => {
    const fault = faultIn(metadata, []);
    if (fault) context.addIssue({ code: "custom", ...fault });
    else if (Buffer.byteLength(JSON.stringify(metadata)) > MAX_METADATA_BYTES) {
      context.addIssue({ code: "custom", message: `is larger than ${MAX_METADATA_BYTES} bytes` });
    }
  });

export const MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH = 16;

/** Bare, or quoted as the IETF draft has it. */
export const idempotencyKeyField = textField
  .meta({ minLength: 1, maxLength: 255 })
  .transform((key) => key.trim().replace(/^"(.*)"$/s, "$1"))
  .pipe(printable(255));

export const timeField = z.iso.datetime();
