import { createHash, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import type { BounceReason, ReportType } from "../contract/states.ts";
import type { Services } from "../services.ts";
import { ATTEMPT_TAG, ROUTE_TAG } from "./headers.ts";

/** What a provider says of one mail, as it says it: nothing here is scrubbed yet. */
export type Report = {
  type: ReportType;
  /** The mail is known by the first of these three that is ours. */
  attemptId?: string;
  messageId?: string;
  providerMessageId?: string;
  /** The name of the route that the mail left by, where the provider echoes it. */
  route?: string;
  /** Where given, it must be the attempt's address: a provider also reports on copies that it adds. */
  recipient?: string;
  reason?: BounceReason;
  detail?: string;
};

/**
 * A provider's call. `readJson` gives undefined where the bytes are not JSON. It is for after the signature's check:
 * 5 MB of a stranger's JSON can take fifty times that in memory.
 */
export type Posted = { headers: Headers; bytes: Uint8Array; readJson(): unknown };

// Twice the largest message of SNS, which leaves room for its escapes.
export const MAX_UNSIGNED_BYTES = 512 * 1024;

/** For a scheme whose signature lies inside the JSON. Such a call holds a single event. */
export const readUnsignedJson = ({ bytes, readJson }: Posted) =>
  bytes.length > MAX_UNSIGNED_BYTES ? undefined : readJson();

export type Refused =
  | { refused: "bad_signature" | "stale" | "foreign" | "token_reused" | "provider_unreachable" }
  | { refused: "malformed"; error: z.ZodError };

/** One entry per event of the call: undefined for one that says nothing of delivery. */
type Reading = (Report | undefined)[] | Refused;

/** Gives nothing while the provider's secret is not set. */
export type Adapter = (
  settings: Settings,
) => ((posted: Posted, services: Services) => Promise<Reading>) | undefined;

/** A vendor's field that may be absent, null or of another type in some event: that is no reason to lose the rest. */
export const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
export const text = lenient(z.string().min(1));

export const HOUR_MS = 3600_000;

/** SNS repeats a call for up to an hour under its first time. As much is allowed for a clock that is ahead. */
export function isFresh(signedAtMs: number, maxAgeMs = HOUR_MS) {
  const ageMs = Date.now() - signedAtMs;
  return ageMs > -HOUR_MS && ageMs < maxAgeMs;
}

const sha256 = (value: string) => createHash("sha256").update(value).digest();

export const isSameSecret = (given: string, expected: string) =>
  timingSafeEqual(sha256(given), sha256(expected));

/** Our two tags, as a provider echoes them. */
export const ourTags = { [ATTEMPT_TAG]: text, [ROUTE_TAG]: text };

type Echo = { [ATTEMPT_TAG]?: string; [ROUTE_TAG]?: string } | undefined;

/** Some providers echo the tags, the headers or both, by how the mail reached them. */
export const idsIn = (...echoes: Echo[]) => ({
  attemptId: echoes.map((echo) => echo?.[ATTEMPT_TAG]).find(Boolean),
  route: echoes.map((echo) => echo?.[ROUTE_TAG]).find(Boolean),
});

/** The same two in the headers of the mail itself, as SES and Resend echo them. */
export const echoedHeaders = lenient(
  z.array(z.object({ name: z.string(), value: z.string() })).transform((headers) => {
    const named = (wanted: string) => headers.find(({ name }) => name.toLowerCase() === wanted)?.value;
    return { [ATTEMPT_TAG]: named("x-postproof-attempt-id"), [ROUTE_TAG]: named("x-postproof-route") };
  }),
);
