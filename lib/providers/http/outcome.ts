import type { Outcome, RetryReason } from "../outcome.ts";
import { faultOfUsIn } from "../replies/read.ts";
import { type Api, retry, UNCERTAIN } from "./api.ts";
import type { HttpAnswer, HttpFailure } from "./client.ts";

const ABOUT_US: Record<number, RetryReason> = {
  401: "relay_auth",
  402: "relay_account",
  403: "relay_auth",
  404: "relay_error",
  405: "relay_error",
  407: "relay_unreachable",
  408: "relay_error",
  410: "relay_error",
  429: "relay_rate",
};

/** X-RateLimit-Reset is a time in milliseconds at Mailgun, a time in seconds at SendGrid, and a wait elsewhere. */
function secondsToReset(reset: number, now: number): number {
  if (reset > 1e12) return (reset - now) / 1000;
  return reset > 1e9 ? reset - now / 1000 : reset;
}

/** How long the answer's headers ask us to wait. */
export function retryAfterOf({ status, headers }: HttpAnswer): number | undefined {
  const header = (name: string) => [headers[name]].flat()[0] ?? "";
  // By the provider's own clock, which may be minutes from ours.
  const now = Date.parse(header("date")) || Date.now();
  const after = header("retry-after");
  // Every answer has the reset, whether or not the limit is reached.
  const reset = status === 429 ? header("x-ratelimit-reset") || header("ratelimit-reset") : "";
  const seconds = after
    ? /^[\d.]+$/.test(after)
      ? Number(after)
      : (Date.parse(after) - now) / 1000
    : secondsToReset(Number(reset), now);
  return seconds > 0 && Number.isFinite(seconds) ? Math.ceil(seconds) : undefined;
}

function outcomeOfStatus(status: number, words: string): Outcome {
  // The provider may have failed after it took the mail.
  if (status >= 500) return UNCERTAIN;
  if (status < 400) return retry("relay_error");
  return retry(faultOfUsIn(words) ?? ABOUT_US[status] ?? "refusal_unclear");
}

export function outcomeOfAnswer(api: Api, answer: HttpAnswer): Outcome {
  const status = `HTTP ${answer.status}`;
  if (answer.status < 300) {
    const read = api.readSuccess(answer);
    if (typeof read === "string") return { kind: "sent", providerMessageId: read, detail: status };
    // A proxy's page, or a URL that leads elsewhere, answers 200 too.
    return read ? { ...read, detail: status } : { ...UNCERTAIN, detail: `${status}, but no message ID` };
  }
  const { words, outcome = outcomeOfStatus(answer.status, words) } = api.readRefusal(answer);
  const retryAfterSeconds = outcome.kind !== "failed" && retryAfterOf(answer);
  return { ...outcome, detail: `${status} ${words}`.trim(), ...(retryAfterSeconds && { retryAfterSeconds }) };
}

export function outcomeOfFailure({ failure, hasLeft, detail }: HttpFailure): Outcome {
  if (failure === "withheld") return retry("lease_lost");
  if (hasLeft) return { ...UNCERTAIN, detail };
  return retry(failure === "tls" ? "relay_tls" : "relay_unreachable", detail);
}
