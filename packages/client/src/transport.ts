import { PostproofConnectionError, PostproofError } from "./errors.ts";

export type ClientOptions = {
  /** Where Postproof is, such as `https://verify.acme.example`. */
  url: string | undefined;
  /** Keep it on the server. Without one, only the calls that need no key work. */
  apiKey?: string | undefined;
  /** For each try. 10,000 by default. */
  timeoutMs?: number;
  /** Further tries after the first. 2 by default. */
  retries?: number;
  /** A longer `Retry-After` is thrown rather than waited for. 5 by default. */
  maxWaitSeconds?: number;
  /** For every call that brings none of its own. */
  correlationId?: string;
  fetch?: typeof fetch;
};

export type CallOptions = { correlationId?: string; signal?: AbortSignal };

type Call = CallOptions & {
  body?: unknown;
  idempotencyKey?: string;
  /** A call that cannot be repeated is tried again only after an answer which shows that it did nothing. */
  repeatable?: boolean;
};

type Outcome = { value: unknown } | { error: Error; retry: boolean; waitSeconds?: number | undefined };

const FIRST_BACKOFF_SECONDS = 0.25;

/** A version 7 UUID, which the server stores more cheaply. The `uuid` package has no CommonJS build. */
function newCorrelationId() {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${crypto.randomUUID().slice(15)}`;
}

function retryAfterSeconds(response: Response) {
  const header = response.headers.get("retry-after") ?? "";
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

function sleep(seconds: number, signal: AbortSignal | undefined) {
  return new Promise<void>((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, seconds * 1000);
    signal?.addEventListener("abort", wake);
  });
}

function jsonIn(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function createTransport(options: ClientOptions) {
  const { timeoutMs = 10_000, retries = 2, maxWaitSeconds = 5, fetch: send = fetch } = options;
  const origin = options.url?.trim().replace(/(\/api\/v1)?\/*$/, "") ?? "";
  if (!/^https?:\/\/./i.test(origin)) {
    throw new TypeError("Give the Postproof client a `url` that starts with http:// or https://.");
  }
  const apiKey = options.apiKey?.trim();

  async function tryOnce(request: Request, call: Call): Promise<Outcome> {
    const { repeatable = true } = call;
    const timeout = AbortSignal.timeout(timeoutMs);
    // Vercel's edge runtime has no `AbortSignal.any`.
    const either = new AbortController();
    const abort = () => either.abort();
    for (const signal of [timeout, call.signal]) signal?.addEventListener("abort", abort);
    let response: Response;
    let text: string;
    try {
      call.signal?.throwIfAborted();
      response = await send(request, { signal: either.signal });
      text = await response.text();
    } catch (cause) {
      call.signal?.throwIfAborted();
      const what = timeout.aborted ? `did not answer within ${timeoutMs} ms` : "could not be reached";
      const error = new PostproofConnectionError(`Postproof at ${origin} ${what}.`, { cause });
      return { error, retry: repeatable };
    } finally {
      for (const signal of [timeout, call.signal]) signal?.removeEventListener("abort", abort);
    }
    const value = jsonIn(text);
    if (response.status === 204 || (response.ok && value)) return { value };

    const waitSeconds = retryAfterSeconds(response);
    const retry = response.status === 429 || (repeatable && response.status >= 500);
    const error =
      typeof value?.code === "string"
        ? new PostproofError(value, response.headers.get("x-correlation-id") ?? "", waitSeconds)
        : new PostproofConnectionError(`${origin} answered ${response.status}, and not as Postproof does.`);
    return { error, retry, waitSeconds };
  }

  return async function perform<Answer>(method: string, path: string, call: Call = {}): Promise<Answer> {
    const headers = new Headers({
      "x-correlation-id": call.correlationId ?? options.correlationId ?? newCorrelationId(),
    });
    if (apiKey) headers.set("authorization", `Bearer ${apiKey}`);
    if (call.idempotencyKey) headers.set("idempotency-key", call.idempotencyKey);
    if (call.body) headers.set("content-type", "application/json");
    // A followed redirect would turn a POST into a GET and drop the key.
    const init = { method, headers, body: JSON.stringify(call.body), redirect: "manual" } as const;

    for (let retried = 0; ; retried++) {
      const outcome = await tryOnce(new Request(`${origin}/api/v1${path}`, init), call);
      if ("value" in outcome) return outcome.value as Answer;
      const backoff = FIRST_BACKOFF_SECONDS * 2 ** retried * (0.5 + Math.random() / 2);
      const wait = outcome.waitSeconds ?? Math.min(backoff, maxWaitSeconds);
      if (!outcome.retry || retried >= retries || wait > maxWaitSeconds) throw outcome.error;
      await sleep(wait, call.signal);
      call.signal?.throwIfAborted();
    }
  };
}
