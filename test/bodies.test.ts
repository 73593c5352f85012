import { expect, test } from "vitest";
import { MAX_BODY_BYTES, MAX_BULK_BODY_BYTES } from "../lib/contract/call-contract.ts";
import { chunkOf, headOf, openSocket } from "./support/raw-http.ts";
import { systemForFile } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const system = await systemForFile({ POSTPROOF_PUBLIC_REQUESTS: "true" }, { worker: false });
const { url, apiKey } = await addWeb(system);
const authorization = `Bearer ${apiKey}`;

const LIMITS = [
  ["/api/v1/verifications", MAX_BODY_BYTES],
  ["/api/v1/verifications/confirm", MAX_BODY_BYTES],
  ["/api/v1/verifications/req_0/resend", MAX_BODY_BYTES],
  ["/api/v1/verifications/req_0/cancel", MAX_BODY_BYTES],
  ["/api/v1/attempts/search", MAX_BODY_BYTES],
  ["/api/v1/verifications/batch", MAX_BULK_BODY_BYTES],
  ["/", MAX_BODY_BYTES],
  ["/v/token", MAX_BODY_BYTES],
];

async function answerTo(parts, whenOver) {
  const connection = await openSocket(url, whenOver);
  for (const part of parts) await connection.send(part);
  await connection.closed;
  return connection.statuses();
}

// None of these bodies is ever finished, so no answer can have waited for its end.

test.concurrent.for([
  ["head", "POST /api/v1/verifications HTTP/1.1\r\n"],
  ["body", `${headOf("POST", "/api/v1/verifications", { "content-length": 100 })}{`],
  ["form", `${headOf("POST", "/", { "transfer-encoding": "chunked" })}${chunkOf("email=")}`],
])("a %s that never ends is cut off", async ([, bytes], { onTestFinished }) => {
  expect(await answerTo([bytes], onTestFinished)).toEqual([408]);
});

test.concurrent.for(LIMITS)(
  "%s refuses more than %i bytes, with a length or without",
  async ([path, limit], { onTestFinished }) => {
    const declared = [headOf("POST", path, { authorization, "content-length": limit + 1 })];
    const undeclared = [
      headOf("POST", path, { authorization, "transfer-encoding": "chunked" }),
      chunkOf(" ".repeat(limit + 1)),
    ];
    for (const parts of [declared, undeclared]) expect(await answerTo(parts, onTestFinished)).toEqual([413]);
  },
);
