import { formatDuration } from "../../../lib/base/durations.ts";

export const REFRESH_MS = 3000;

/** Under this name, session storage carries the reason over the reload that leads to the sign-in form. */
export const WHY_SIGNED_OUT = "why-signed-out";

export class CallError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Our problems have a title, and Better Auth's a message. */
type ErrorBody = Partial<Record<"code" | "title" | "detail" | "message", string>> & {
  retry_after_seconds?: number;
};

function messageOf({ code, title, detail, message, retry_after_seconds: wait = 0 }: ErrorBody) {
  if (code === "rate_limited") return `Too many tries. The limit reopens in ${formatDuration(wait)}.`;
  if (code === "unavailable") return "The database does not answer just now. Try again in a moment.";
  return detail ?? title ?? message ?? "The server's answer could not be read.";
}

/** Calls the console's API. With GET the input goes in the URL. */
export async function call<Answer = unknown>(
  method: string,
  path: string,
  input: object = {},
): Promise<Answer> {
  const query = method === "GET" ? `?${new URLSearchParams(JSON.parse(JSON.stringify(input)))}` : "";
  const response = await fetch(`/admin/api/${path}${query}`, {
    method,
    headers: { "content-type": "application/json" },
    body: method === "GET" ? undefined : JSON.stringify(input),
  }).catch(() => {
    throw new CallError("offline", "Postproof cannot be reached. Check your connection.");
  });
  const body = await response.json().catch(() => undefined);
  if (!response.ok || !body) throw new CallError(body?.code ?? "unreadable", messageOf(body ?? {}));
  return body;
}
