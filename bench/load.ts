import autocannon from "autocannon";
import { percentile } from "./figures.ts";

export type HttpCall = {
  method?: "GET" | "POST" | "DELETE";
  path: string;
  headers?: Record<string, string>;
  body?: string;
};

const CALLERS = 64;

/** Makes every call once. A wrong answer fails the run, so a rate counts right answers only. */
export async function load(
  url: string,
  calls: HttpCall[],
  isRight: (status: number, body: string) => boolean,
  callers = CALLERS,
) {
  const latencies: number[] = [];
  const bodies: string[] = [];
  const cookies: string[] = [];
  const wrong: string[] = [];
  let next = 0;
  let endedAt = 0;
  const startedAt = performance.now();
  await new Promise((resolve, reject) => {
    const requests: autocannon.Request[] = [
      {
        setupRequest(request, context) {
          Object.assign(context, { index: next });
          return { ...request, ...calls[next++ % calls.length] };
        },
        onResponse(status, body, context, headers) {
          const index = Reflect.get(context, "index");
          bodies[index] = body;
          cookies[index] = [headers?.["set-cookie"] ?? []]
            .flat()
            .map((cookie) => cookie.split(";")[0])
            .join("; ");
          if (!isRight(status, body)) wrong.push(`${status} ${body.slice(0, 200)}`);
        },
      },
    ];
    const connections = Math.min(callers, calls.length);
    const options = { url, requests, connections, amount: calls.length, timeout: 60, sampleInt: 50 };
    autocannon(options, (error) => (error ? reject(error) : resolve(undefined))).on(
      "response",
      (_client, _status, _bytes, milliseconds) => {
        latencies.push(milliseconds);
        endedAt = performance.now();
      },
    );
  });
  if (wrong.length > 0 || latencies.length !== calls.length) {
    throw new Error(
      `${calls[0]?.path}: ${latencies.length} of ${calls.length} answered, ${wrong.length} wrongly: ${wrong[0]}`,
    );
  }
  const seconds = (endedAt - startedAt) / 1000;
  return {
    startedAt,
    seconds,
    perSecond: calls.length / seconds,
    p50: percentile(latencies, 50),
    p99: percentile(latencies, 99),
    /** Both in the order of `calls`. */
    bodies,
    cookies,
  };
}

export const hasStatus = (expected: number) => (status: number) => status === expected;

/** One call, for measuring at low load. Gives the body. */
export async function callOnce(url: string, { path, ...init }: HttpCall): Promise<string> {
  const response = await fetch(url + path, init);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return response.text();
}
