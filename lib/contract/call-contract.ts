import type { z } from "zod";
import type { ProblemCode } from "./problems.ts";
import type { Scope } from "./scopes.ts";

export const API_PREFIX = "/api/v1";
export const MAX_BODY_BYTES = 64 * 1024;
export const MAX_BULK_BODY_BYTES = 5 * 1024 * 1024;

export type IpBudget = "request_per_ip" | "confirm_per_ip";

/** Who may call, and within which limits. */
export type Admission = {
  /** Whether it needs an API key. `signature`: the caller is a mail provider, known by its own scheme. `none`: a key is not looked at. */
  auth: "required" | "optional" | "signature" | "none";
  /** What a key that is presented must be allowed. */
  scope?: Scope;
  /** Without an API key it works only under POSTPROOF_PUBLIC_REQUESTS, of the app that its body may name. */
  needsPublicRequests?: true;
  /** The budget that a call without an API key is counted against. */
  perIp?: IpBudget;
  /** Its handler does that, so only a call that never reaches the handler is counted outside. */
  isCountedByHandler?: true;
  maxBodyBytes?: number;
  deadlineMs?: number;
};

/** One call of the API. Its route, its part of the OpenAPI document and the client's types all follow from this. */
export type CallContract = Admission &
  ({ auth: "signature" } | { auth: "required" | "optional"; scope: Scope }) & {
    method: "GET" | "POST" | "PUT" | "DELETE";
    /** Under `API_PREFIX`, with `{name}` for one of `PATH_PARAMETERS`. */
    path: string;
    summary: string;
    description?: string;
    takesIdempotencyKey?: true;
    query?: z.ZodType;
    body?: z.ZodType;
    /** What is checked in place of `body`, where a wrong item is refused alone. */
    envelope?: z.ZodType;
    status?: 202;
    response: z.ZodType;
    /** Beyond those that `problemsOf` adds. */
    problems?: readonly ProblemCode[];
  };

export type ParameterIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParameterIn<Rest>
  : never;

export const hasBody = (method: string) => method === "POST" || method === "PUT";

/** Every problem that a call can give. `ProblemOf` says the same to the compiler. */
export function problemsOf({ method, auth, body, query, problems = [] }: CallContract): Set<ProblemCode> {
  return new Set([
    ...(body ? (["invalid_json"] as const) : []),
    ...(hasBody(method) ? (["body_too_large"] as const) : []),
    ...(body || query ? (["invalid_input"] as const) : []),
    ...problems,
    ...(auth === "signature" ? (["invalid_signature"] as const) : (["unauthorized", "forbidden"] as const)),
    "internal_error",
    "unavailable",
  ]);
}

export type ProblemOf<Contract extends CallContract> =
  | (Contract extends { body: unknown } ? "invalid_json" : never)
  | (Contract extends { method: "POST" | "PUT" } ? "body_too_large" : never)
  | (Contract extends { body: unknown } | { query: unknown } ? "invalid_input" : never)
  | (Contract extends { problems: readonly (infer Code extends ProblemCode)[] } ? Code : never)
  | (Contract extends { auth: "signature" } ? "invalid_signature" : "unauthorized" | "forbidden")
  | "internal_error"
  | "unavailable";
