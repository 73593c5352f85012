const MAX_LENGTH = 400;
// Longer than any reply worth reading, and short enough that the patterns stay quick.
const MAX_INPUT_LENGTH = 4000;
// A shorter one would match ordinary words, and tells a reader little.
const MIN_SECRET_LENGTH = 3;

const LOCAL_PART = /("[^"]*"|[^\s<>()[\],;:"@]+)(@|%40|&#64;)/gi;
const TOKEN_OR_REQUEST_ID = /(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])|req_[0-9a-f]{32}/gi;

/**
 * Makes text from outside safe to store and log: one short line with no address, token or request ID.
 * `secrets` are values that no pattern could recognise, such as a code or a bare local part.
 */
export function scrub(text: string, secrets: (string | null | undefined)[] = []): string {
  let line = text.slice(0, MAX_INPUT_LENGTH).replace(/[\s\p{Cc}]+/gu, " ");
  line = line.replace(LOCAL_PART, "***@").replace(TOKEN_OR_REQUEST_ID, "***");
  for (const given of secrets) {
    const secret = given?.replace(/\s+/g, " ");
    if (!secret || secret.length < MIN_SECRET_LENGTH) continue;
    if (!line.toLowerCase().includes(secret.toLowerCase())) continue;
    line = line.replace(new RegExp(`(?<![a-z0-9])${RegExp.escape(secret)}(?![a-z0-9])`, "giu"), "***");
  }
  return line.trim().slice(0, MAX_LENGTH).toWellFormed();
}

/** The innermost cause. Wrappers such as drizzle's quote a query's parameters, so they are never shown. */
export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

/** What a log may hold of an error. */
export function describeError(thrown: unknown) {
  const error = rootCause(thrown);
  if (!(error instanceof Error)) return { message: scrub(String(error)) };
  const frames = error.stack?.split("\n").filter((line) => line.startsWith("    at "));
  return {
    name: error.name,
    message: scrub(error.message),
    at: frames?.slice(0, 5).map((line) => line.trim()),
  };
}
