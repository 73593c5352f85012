import { renewMailLeases } from "../lib/deliveries/claim.ts";
import { recordOutcomes } from "../lib/deliveries/record-outcome.ts";
import { openRouter } from "../lib/deliveries/routes/router.ts";
import type { Services } from "../lib/services.ts";
import { startLeaseLoop } from "./lease-loop.ts";

export function startMail(services: Services) {
  return startLeaseLoop(services, {
    queue: "mail",
    ...openRouter(services),
    renew: (claims) => renewMailLeases(services.db, claims),
    record: (tries) => recordOutcomes(services, tries),
  });
}
