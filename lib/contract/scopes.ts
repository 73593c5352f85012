import { DEFAULT_APP } from "../base/caller.ts";

/** What an API key may be limited to. Each call's contract names the one that it needs. */
export const SCOPES = ["verify", "history", "erase", "metrics"] as const;
export type Scope = (typeof SCOPES)[number];

/** A key for metrics alone that names no other app is the installation's: it acts for no app, and counts them all. */
export const monitorsAllApps = ({ app, scopes }: { app: string; scopes?: readonly string[] | null }) =>
  app === DEFAULT_APP && Boolean(scopes?.every((scope) => scope === "metrics"));
