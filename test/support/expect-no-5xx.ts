import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import * as fc from "fast-check";
import { expect } from "vitest";
import { hostileHeaders } from "./hostile.ts";
import { uniqueEmail } from "./system.ts";

// For a longer search than CI's.
const SEED = Number(process.env.HOSTILE_SEED ?? 1);
const TIMES = Number(process.env.HOSTILE_TIMES ?? 1);
const CALLS_AT_ONCE = 10;

/** Sends the path as it is, and the body with a length or without one. */
function sendRaw(url, { method, path, headers, body, chunked }) {
  const framing = chunked
    ? { "transfer-encoding": "chunked" }
    : { "content-length": Buffer.byteLength(body ?? "") };
  const { port } = new URL(url);
  return new Promise((resolve, reject) => {
    const options = {
      host: "127.0.0.1",
      port,
      method,
      path,
      headers: { ...headers, ...framing },
      agent: false,
    };
    const sent = httpRequest(options, (response) =>
      resolve(text(response).then((answer) => ({ status: response.statusCode, answer }))),
    );
    sent.on("error", reject).end(body);
  });
}

/** Bad calls go in waves, each with an honest call in its midst, which may well share their transaction. */
export const createExpectNo5xx =
  (system, { url, api }) =>
  async (calls, count = 100) => {
    const logged = system.logs.length;
    const framed = fc.tuple(calls, fc.oneof(fc.constant({}), hostileHeaders), fc.boolean());
    const all = (await fc.sample(framed, { seed: SEED, numRuns: count * TIMES })).map(
      ([call, headers, chunked]) => ({ ...call, chunked, headers: { ...call.headers, ...headers } }),
    );
    const statusOf = (call) =>
      sendRaw(url, call).then(
        ({ status }) => status,
        ({ code }) => code,
      );
    const failures = [];
    while (all.length > 0) {
      const wave = all.splice(0, CALLS_AT_ONCE);
      const [honest, ...statuses] = await Promise.all([
        api("POST", "/verifications", { email: uniqueEmail() }),
        ...wave.map(statusOf),
      ]);
      for (const [index, call] of wave.entries()) {
        // A slow machine may rightly answer 503. One that the input causes comes again when the call is alone.
        const status = statuses[index] === 503 ? await statusOf(call) : statuses[index];
        if (!(status < 500))
          failures.push(`${status} ${JSON.stringify(call).replace(/(.{1,6}?)\1{20,}/g, "$1…")}`);
      }
      expect(honest.status).toBe(202);
    }
    expect(failures.join("\n")).toBe("");
    expect(
      system.logs.slice(logged).filter((line) => /"level":"error"(?!.*"Unavailable")/.test(line)),
    ).toEqual([]);
  };
