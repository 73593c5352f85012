import { randomUUID } from "node:crypto";
import { DEFAULT_APP } from "../../lib/base/caller.ts";
import { SCOPES } from "../../lib/contract/scopes.ts";

/** A caller without an API key. */
export const stranger = (more = {}) => ({ app: DEFAULT_APP, correlationId: randomUUID(), ...more });

/** A caller with an API key. */
export const hostApp = (more = {}) =>
  stranger({ apiKey: { id: randomUUID(), name: "tests", scopes: SCOPES }, ...more });
