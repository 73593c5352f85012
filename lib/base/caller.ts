export const DEFAULT_APP = "default";

/** A live API key, without its secret. */
export type ApiKey = { id: string; name: string; scopes: readonly string[] };

/** Who calls. The way in makes it once; every operation and every event that it causes is given it whole. */
export type Caller = {
  /** That of the key, or the one that the request names or whose host it came to. This process knows it. */
  app: string;
  correlationId: string;
  /** The key that was presented. */
  apiKey?: ApiKey;
  /** The member of staff who acts through the console. */
  staff?: string;
  /** Stands for the IP address of a caller who is counted against the budgets per IP address. */
  ipDigest?: string;
  /** The `traceparent` header as it came. */
  traceparent?: string;
};

/** Neither the host app nor its staff: anybody at all. */
export const isPublic = (caller: Caller) => caller.apiKey === undefined && caller.staff === undefined;

/** The apps that a search may look into. Nothing that reads the history works without one. */
export type AppScope = readonly string[];
