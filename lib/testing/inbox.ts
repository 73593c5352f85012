import type { Attempt } from "../client/index.ts";

export type InboxMail = {
  /** The inbox's own ID. */
  id: string;
  to: string[];
  subject: string;
  text: string;
  html: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
};

export type Inbox = {
  url: string;
  /** The copies of one attempt's mail. With `any`, which is quicker in a large inbox, perhaps not all. */
  mailsOf(attempt: Attempt, options?: { any?: boolean }): Promise<InboxMail[]>;
};

export const ATTEMPT_HEADER = "x-postproof-attempt-id";

export async function getJson<Answer>(url: string): Promise<Answer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) }).catch((cause) => {
    throw new Error(`The inbox at ${new URL(url).origin} could not be reached. Check MAILPIT_URL.`, {
      cause,
    });
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`The inbox answered ${response.status} to ${url}. Check MAILPIT_URL.`);
  return JSON.parse(text);
}
