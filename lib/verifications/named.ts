import { parseAddress } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { createBatcher } from "../db/batcher.ts";
import { aboutAddress, type RefusedCall } from "../events/refusals.ts";
import type { Services } from "../services.ts";
import type { Handle } from "./locate.ts";
import { readStandings } from "./status.ts";

/** The fields of a call that may say whom it is about, unchecked. */
export type Named = { email?: unknown; token?: unknown; request_id?: unknown };

/** Gives the function that finds whom a call was about that was turned away unread, so that support can find it. */
export function createNamer(services: Services) {
  const locate = createBatcher((handles: Handle[]) =>
    services.db.transaction((tx) => readStandings(services, tx, handles)),
  );
  return async (caller: Caller, { email, token, request_id }: Named): Promise<Partial<RefusedCall>> => {
    const address = typeof email === "string" && parseAddress(email);
    if (address && "email" in address) return { about: aboutAddress(caller, address) };
    const found =
      typeof token === "string"
        ? await locate({ caller, token })
        : typeof request_id === "string" && (await locate({ caller, requestId: request_id }));
    return found ? { about: found, verificationId: found.verificationId } : {};
  };
}
