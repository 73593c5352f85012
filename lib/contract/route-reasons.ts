/** Refusals that are about us and not about the mail. One of them makes a route rest. */
export const REFUSALS_OF_US = [
  "relay_unreachable",
  "relay_tls",
  "relay_greeting",
  "relay_auth",
  "sender_refused",
  /** We may not relay, or our IP address is blocked. */
  "relay_denied",
  "relay_quota",
  "relay_rate",
  "relay_account",
  /** The route failed, or refused the call itself, and said no more. */
  "relay_error",
] as const;

/** These may be about one mail or about the route, which rests once several tries in a row end so. */
export const DOUBTFUL_ENDINGS = ["refusal_unclear", "connection_lost", "no_reply"] as const;

/** Why a route rests. */
export const ROUTE_REASONS = [...REFUSALS_OF_US, ...DOUBTFUL_ENDINGS] as const;
export type RouteReason = (typeof ROUTE_REASONS)[number];

export const DEFAULT_ROUTE = "default";
