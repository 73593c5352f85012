import manifest from "../../package.json" with { type: "json" };
import { API_PREFIX, type CallContract, problemsOf } from "./call-contract.ts";
import { CALLS, parametersIn } from "./calls.ts";
import { idempotencyKeyField, MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH } from "./fields.ts";
import { content, inline, namedSchemas } from "./json-schemas.ts";
import { PROBLEMS, problem } from "./problems.ts";
import { webhookEvent } from "./webhooks.ts";

const CORRELATION = {
  description:
    "Finds the call in the console and the logs. One is made unless yours is 1 to 128 of A-Za-z0-9._:-",
  schema: { type: "string" },
};
const RETRY_AFTER = { description: "Seconds to wait.", required: true, schema: { type: "integer" } };
const IDEMPOTENCY = {
  description: `A repeat gets the first answer and sends no mail. At least ${MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH} characters without an API key.`,
  schema: inline(idempotencyKeyField),
};

const SECURITY = {
  required: (scopes: string[]) => [{ apiKey: scopes }],
  optional: (scopes: string[]) => [{ apiKey: scopes }, {}],
  signature: () => [{ signature: [] }],
};

function parametersOf({ path, query, takesIdempotencyKey }: CallContract) {
  const inPath = parametersIn(path);
  const inQuery = Object.entries((query && inline(query).properties) ?? {});
  return [
    ...inPath.map(([name, schema]) => ({ name, in: "path", required: true, schema: inline(schema) })),
    ...inQuery.map(([name, schema]) => ({ name, in: "query", schema })),
    ...(takesIdempotencyKey ? [{ name: "Idempotency-Key", in: "header", ...IDEMPOTENCY }] : []),
    { name: "X-Correlation-ID", in: "header", ...CORRELATION },
  ];
}

function responsesOf(call: CallContract) {
  const { status, response } = call;
  const headers = { "X-Correlation-ID": { ...CORRELATION, required: true } };
  const refusals = [...Map.groupBy(problemsOf(call), (code) => PROBLEMS[code].status)].map(
    ([status, codes]) => [
      status,
      {
        description: codes.map((code) => `\`${code}\`: ${PROBLEMS[code].title}.`).join("\n\n"),
        headers: status === 429 || status === 503 ? { ...headers, "Retry-After": RETRY_AFTER } : headers,
        content: content(problem, "application/problem+json"),
      },
    ],
  );
  const success = { description: status ? "Accepted" : "OK", headers, content: content(response) };
  return { [status ?? 200]: success, ...Object.fromEntries(refusals) };
}

const webhook = () => ({
  operationId: "receiveWebhook",
  summary: "Hear how a verification ended",
  description: "Sent to POSTPROOF_WEBHOOK_URL, and signed as Standard Webhooks lays down. It can come twice.",
  security: [],
  parameters: ["webhook-id", "webhook-timestamp", "webhook-signature"].map((name) => ({
    name,
    in: "header",
    required: true,
    schema: { type: "string" },
  })),
  requestBody: { required: true, content: content(webhookEvent) },
  responses: {
    "2XX": { description: "Taken." },
    "4XX": { description: "Like any other failure, tried again later." },
  },
});

/** OpenAPI 3.1, from the schemas that the route handlers parse with. */
export function openApiDocument(publicUrl: string) {
  const paths: Record<string, Record<string, object>> = {};
  for (const [operationId, call] of Object.entries<CallContract>(CALLS)) {
    const path = API_PREFIX + call.path;
    paths[path] ??= {};
    paths[path][call.method.toLowerCase()] = {
      operationId,
      summary: call.summary,
      description: call.description,
      security: SECURITY[call.auth](call.scope ? [call.scope] : []),
      parameters: parametersOf(call),
      requestBody: call.body && { required: true, content: content(call.body) },
      responses: responsesOf(call),
    };
  }
  const { version, description, license } = manifest;
  return {
    openapi: "3.1.0",
    info: { title: "Postproof", version, description, license: { name: license, identifier: license } },
    servers: [{ url: publicUrl }],
    paths,
    webhooks: { verification: { post: webhook() } },
    components: {
      schemas: namedSchemas(),
      securitySchemes: {
        apiKey: { type: "http", scheme: "bearer", description: "From `postproof keys create NAME`." },
        signature: {
          type: "apiKey",
          in: "header",
          name: "webhook-signature",
          description: "Standard Webhooks for generic; each other provider signs in its own way.",
        },
      },
    },
  };
}
