/** What an API key may be limited to. Each call's contract names the one that it needs. */
export const SCOPES = ["verify", "history", "erase", "metrics"] as const;
export type Scope = (typeof SCOPES)[number];
