import { MAX_LENGTH } from "./parse.ts";

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600 };
const WAIT = /\b(?:in|after|wait|for)[ :]{1,2}(\d{1,6}) ?(s|secs?|seconds?|mins?|minutes?|h|hours?)\b/i;

/** How long a reply asks us to wait, as in "try again in 5 minutes". */
export function secondsToWait(reply: string): number | undefined {
  const text = reply
    .slice(0, MAX_LENGTH)
    .replace(/\n\d{3}[ -](?:\d\.\d{1,3}\.\d{1,3})?/g, " ")
    .replace(/\s+/g, " ");
  // "100 messages in 24 hours" states a limit, and no wait.
  const from = text.search(
    /\b(?:again|retry|wait|back|enabled|resets?|resumes?|greylisted|blocked|paused)\b/i,
  );
  const [, count, unit = ""] = (from >= 0 && WAIT.exec(text.slice(from, from + 60))) || [];
  return Number(count) * (SECONDS[unit.charAt(0).toLowerCase()] ?? 0) || undefined;
}
