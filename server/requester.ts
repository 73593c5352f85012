import type { IncomingMessage } from "node:http";
import { createKeyRecognizer } from "../lib/api-keys/recognize.ts";
import { networkOf } from "../lib/budgets/ip-digest.ts";
import type { Sql } from "../lib/db/database.ts";
import { bearerOf, CALLER_HEADER } from "../lib/http/call.ts";

/** Whose load a call is: a live API key's, or else its network's. So a made-up key buys nothing. */
export type Requester = { id: string; hasKey: boolean };

export function createRequesterOf(db: Sql) {
  const recognize = createKeyRecognizer(db);
  return ({ headers }: IncomingMessage): Requester => {
    const bearer = bearerOf(headers.authorization);
    const keyId = bearer && recognize(bearer);
    return keyId
      ? { id: keyId, hasKey: true }
      : { id: networkOf(String(headers[CALLER_HEADER])), hasKey: false };
  };
}
