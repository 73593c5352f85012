import { correlationAsGiven, timeInId, withoutApp } from "../../base/ids.ts";
import { hashedIs } from "../../db/schema/columns.ts";
import { attemptOfOutboxRow } from "../../db/schema/outbox.ts";
import { attemptOfToken, NEEDS_CORRELATION_INDEX, requestIdBegins } from "../../db/schema/verifications.ts";
import { VERIFICATIONS_WITH_ATTEMPTS } from "../../verifications/attempts-of-users.ts";
import type { TermKind } from "./terms.ts";

/** The part of the order that a page may come from, as SQL. */
export type Window = {
  earliest: string;
  latest: string;
  /** Whether a row lies in the window, and beyond the cursor. */
  holds(at: string, id: string): string;
  direction: "asc" | "desc";
  count: string;
};

/** SQL that selects, as (id, at), the attempts of a value that come first in the window. */
type Select = (value: string, window: Window) => string;

/** One index look-up that finds attempts. */
export type Source = {
  select: Select;
  /** Whether it is used for this value, in a search that has a time filter or not. By default, always. */
  serves?(search: { value: string; hasTimeFilter: boolean }): boolean;
  /**
   * It can match any number of attempts, so their app is checked only after the nearest have been taken.
   * Other sources check it first, so that another app's attempts never fill a page.
   */
  isList?: true;
  /** An SQL condition on the verification `v` that the index cannot check. Attempts that fail it are passed over. */
  filter?(value: string): string;
};

/** `with ties` keeps the index's own order, so that nothing is read only to be sorted. */
const byTime =
  (rows: (value: string) => string): Select =>
  (value, { holds, direction, count }) =>
    `select id, at from (${rows(value)}) found where ${holds("at", "found.id")}
     order by at ${direction} fetch first (${count}) rows with ties`;

/** For a condition whose index is in the order of time. */
const inTimeOrderWhere = (condition: (value: string) => string) =>
  byTime(
    (value) =>
      `select a.id, a.created_at as at from postproof.verification_attempts a where ${condition(value)}`,
  );

/** For any other. Without `offset 0`, a planner that lacks statistics may walk an index by time instead. */
const attemptsWhere = (condition: (value: string) => string): Source => ({
  select: inTimeOrderWhere((value) => `${condition(value)} offset 0`),
});

const verificationsWhere = (condition: (value: string) => string, at = "a.created_at"): Source => ({
  select: byTime(
    (value) => `select a.id, ${at} as at from ${VERIFICATIONS_WITH_ATTEMPTS} where ${condition(value)}`,
  ),
});

const attemptsOfUser = (idOf: (value: string) => string) =>
  verificationsWhere((value) => `v.user_id = ${idOf(value)}`);

// An event does not know when its attempt was made, but the attempt's ID begins with that time, to within a second.
const TIME_OF_ID = `(timestamptz 'epoch'
  + ('x' || translate(left(attempt_id::text, 13), '-', ''))::bit(48)::bigint * interval '1 millisecond')`;
const idAt = (time: string, filler: "0" | "f") =>
  `(lpad(to_hex(floor(least(greatest(extract(epoch from ${time}) * 1000, 0), ${2 ** 48 - 1}))::bigint), 12, '0')
    || '${filler.repeat(20)}')::uuid`;

/** `calls` selects calls about existing attempts, as (attempt_id, correlation_id). The latter is null where it is the attempt's own. */
const byLaterCalls = (calls: string): Source => ({
  select: (value, { earliest, latest, holds, direction, count }) =>
    `select attempt_id as id, ${TIME_OF_ID} as at from (
       select distinct attempt_id from (${calls}) calls
       where ${hashedIs("correlation_id", value)} and attempt_id between ${idAt(earliest, "0")} and ${idAt(latest, "f")}
         and ${holds(TIME_OF_ID, "attempt_id")}
       order by attempt_id ${direction} limit ${count}) found`,
});

const ofAttempt = (column: string, id: string) =>
  `(select ${column} from postproof.verification_attempts where id = ${id}::uuid)`;

const addressOfAttempt = (id: string) =>
  `(select address_key from postproof.verifications where id = ${ofAttempt("verification_id", id)})`;

/** An SQL condition: the attempt's ID begins with the same time as this stored correlation ID. */
function isOfSameTime(correlationId: string) {
  const padded = (digit: "0" | "f") =>
    `(left(${correlationAsGiven(correlationId)}, 13) || '${digit.repeat(20)}')::uuid`;
  return `a.id between ${padded("0")} and ${padded("f")}`;
}

// Among millions, two shortened request IDs can be alike.
const verificationsOfRequest = (start: string) => `any(array(
  select verification_id from postproof.verification_attempts where ${requestIdBegins(start)} limit 10))`;

const userOf = (digest: string) => `(select id from postproof.users where key = ${digest}::uuid)`;

export type SourceKind = TermKind | "status";

export const ATTEMPT_SOURCES: Record<SourceKind, Source[]> = {
  "correlation ID": [
    {
      select: inTimeOrderWhere(
        (value) => `${hashedIs("a.correlation_id", value)} and ${NEEDS_CORRELATION_INDEX}`,
      ),
    },
    {
      ...attemptsWhere((value) => `a.correlation_id = ${value} and ${isOfSameTime(value)}`),
      serves: ({ value }) => timeInId(withoutApp(value)) !== undefined,
    },
    byLaterCalls("select attempt_id, correlation_id from postproof.events"),
    byLaterCalls(
      "select id as attempt_id, confirmed_correlation_id as correlation_id from postproof.verification_attempts",
    ),
  ],
  "request ID": [attemptsWhere((value) => `a.verification_id = ${verificationsOfRequest(value)}`)],
  link: [
    attemptsWhere((value) => `a.id = (select id from (${attemptOfToken(`${value}::uuid`)}) found limit 1)`),
  ],
  "attempt ID": [attemptsWhere((value) => `a.id = ${value}::uuid`)],
  "verification ID": [attemptsWhere((value) => `a.verification_id = ${value}::uuid`)],
  "Message-ID": [attemptsWhere((value) => `a.id = ${attemptOfOutboxRow(`${value}::uuid`)}`)],
  "provider's message ID": [attemptsWhere((value) => `a.provider_message_id = ${value}`)],
  "user ID": [attemptsOfUser(userOf)],
  address: [verificationsWhere((value) => `v.address_key = ${value}::uuid`)],
  domain: [
    // The index is on verifications, so a resend is listed beside the mail that it repeats.
    {
      ...verificationsWhere((value) => hashedIs("v.domain", value), "v.created_at"),
      serves: ({ hasTimeFilter }) => !hasTimeFilter,
      isList: true,
    },
    // Under a time filter, a resend counts by its own time. So first mails and resends are looked up apart.
    {
      ...verificationsWhere(
        (value) => `${hashedIs("v.domain", value)} and a.attempt_number = 1`,
        "v.created_at",
      ),
      serves: ({ hasTimeFilter }) => hasTimeFilter,
      isList: true,
    },
    {
      select: inTimeOrderWhere(() => "a.attempt_number > 1"),
      filter: (value) => `v.domain = ${value}`,
      serves: ({ hasTimeFilter }) => hasTimeFilter,
      isList: true,
    },
  ],
  "user's row": [attemptsOfUser((value) => `${value}::bigint`)],
  "same address": [verificationsWhere((value) => `v.address_key = ${addressOfAttempt(value)}`)],
  "same user": [attemptsOfUser((value) => ofAttempt("user_id", value))],
  "same verification": [
    attemptsWhere((value) => `a.verification_id = ${ofAttempt("verification_id", value)}`),
  ],
  status: [
    {
      select: inTimeOrderWhere((value) => `${hashedIs("a.listed_status", value)} and a.status = ${value}`),
      serves: ({ value }) => value !== "sending",
      isList: true,
    },
    // The index by status lists `sending` among `queued`, of which there can be far more. The leases find it sooner.
    {
      ...attemptsWhere(
        (value) => `a.status = ${value} and a.id = any(array(
          select aggregate_id from postproof.email_outbox where lease_until is not null))`,
      ),
      serves: ({ value }) => value === "sending",
      isList: true,
    },
  ],
};

/** The condition on refusals, for the kinds of term that can name one. */
export const REFUSAL_SOURCES: Partial<Record<TermKind, (value: string) => string>> = {
  "correlation ID": (value) => `correlation_id = ${value}`,
  "request ID": (value) => `verification_id = ${verificationsOfRequest(value)}`,
  "verification ID": (value) => `verification_id = ${value}::uuid`,
  // A refused resend names its verification, and not the user.
  "user ID": (value) => `slot = any(array(
    select slot from postproof.refusals where user_key = ${value}::uuid
    union all
    select slot from postproof.refusals where verification_id = any(array(
      select id from postproof.verifications where user_id = ${userOf(value)}))))`,
  address: (value) => `address_key = ${value}::uuid`,
  "same verification": (value) => `verification_id = ${ofAttempt("verification_id", value)}`,
  domain: (value) => `domain = ${value}`,
  "same address": (value) => `address_key = ${addressOfAttempt(value)}`,
};
