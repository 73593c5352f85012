import type { Caller } from "../base/caller.ts";
import { inSet } from "../db/set-transaction.ts";
import { type NewEvent, noteStrayProof, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { parseToken } from "./proofs.ts";
import { readStandings, type Standing } from "./status.ts";

export type LinkVisit = { token: string; caller: Caller };

/** Notes that each link was opened, and says where it stands. It spends nothing: scanners open links too. */
export function openLinks(services: Services, visits: LinkVisit[]): Promise<(Standing | undefined)[]> {
  return inSet(services.db, { waits: false }, async (tx) => {
    const standings = await readStandings(services, tx, visits);
    const events = visits.flatMap(({ token, caller }, index): NewEvent[] => {
      const attempt = standings[index];
      if (attempt) return [{ attempt, type: "link.opened", caller, reason: deadReasonOf(attempt) }];
      tx.afterCommit(() => noteStrayProof(services, parseToken(token) ? "unknown" : "malformed", caller));
      return [];
    });
    recordEvents(services, tx, events);
    return standings;
  });
}

function deadReasonOf({ usable, status }: Standing) {
  if (usable) return undefined;
  return status === "verified" ? "used" : "dead";
}
