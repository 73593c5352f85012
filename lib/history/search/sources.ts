import { refusalsOfUser } from "../attempts.ts";
import type { TermKind } from "./terms.ts";

/** SQL that gives attempts as (id, at), and the condition on refusals, for a value in the parameter `$`. */
type Source = { attempts: string[]; refusals?: string };

const ATTEMPTS = "select a.id, a.created_at as at from postproof.verification_attempts a";

const ofVerifications = (at: string, condition: string) =>
  `select a.id, ${at} as at from postproof.verifications v,
   lateral (select id, created_at from postproof.verification_attempts where verification_id = v.id offset 0) a
   where ${condition}`;

const ofAttempt = (column: string) =>
  `(select ${column} from postproof.verification_attempts where id = $::uuid)`;

// Among millions, two shortened request IDs can be alike.
const VERIFICATIONS_OF_REQUEST = `any(array(select verification_id from postproof.verification_attempts
  where request_id >= $ and request_id < $ || 'g' limit 10))`;
const ADDRESS_OF_ATTEMPT = `(select address_key from postproof.verifications where id = ${ofAttempt("verification_id")})`;

export const SOURCES: Record<TermKind | "status", Source> = {
  "correlation ID": {
    attempts: [
      `${ATTEMPTS} where a.correlation_id = $`,
      // Bounded for a host app that sends one correlation ID with every call.
      `${ATTEMPTS} where a.id = any(array(select attempt_id from postproof.events where correlation_id = $ limit 2000))`,
    ],
    refusals: "correlation_id = $",
  },
  "request ID": {
    attempts: [`${ATTEMPTS} where a.verification_id = ${VERIFICATIONS_OF_REQUEST}`],
    refusals: `verification_id = ${VERIFICATIONS_OF_REQUEST}`,
  },
  "attempt ID": { attempts: [`${ATTEMPTS} where a.id = $::uuid`] },
  "verification ID": {
    attempts: [`${ATTEMPTS} where a.verification_id = $::uuid`],
    refusals: "verification_id = $::uuid",
  },
  "Message-ID": {
    attempts: [
      `${ATTEMPTS} where a.id = (select aggregate_id from postproof.email_outbox where id = $::uuid)`,
    ],
  },
  "provider's message ID": { attempts: [`${ATTEMPTS} where a.provider_message_id = $`] },
  "user ID": {
    attempts: [`${ATTEMPTS} where a.user_id = (select id from postproof.users where key = $)`],
    refusals: refusalsOfUser("$"),
  },
  address: { attempts: [ofVerifications("a.created_at", "v.address_key = $")], refusals: "address_key = $" },
  // The index is on verifications, so a resend stands beside the mail that it repeats.
  domain: { attempts: [ofVerifications("v.created_at", "v.domain = $")] },
  "same address": {
    attempts: [ofVerifications("a.created_at", `v.address_key = ${ADDRESS_OF_ATTEMPT}`)],
    refusals: `address_key = ${ADDRESS_OF_ATTEMPT}`,
  },
  "same user": { attempts: [`${ATTEMPTS} where a.user_id = ${ofAttempt("user_id")}`] },
  status: { attempts: [`${ATTEMPTS} where a.status collate "C" = $`] },
};

/** Takes the value from the numbered parameter. */
export const withParameter = (sql: string, number: number) => sql.replaceAll("$", () => `$${number}`);
