import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "../lib/base/redact.ts";
import type { Stoppable } from "../lib/base/repeat.ts";
import { isUnavailable, within } from "../lib/base/unavailable.ts";
import { createBatcher, type Locked } from "../lib/db/batcher.ts";
import { faultOf } from "../lib/db/errors.ts";
import type { AttemptRef } from "../lib/events/record.ts";
import { type Claimed, POSTPONE_SECONDS, type Recorded } from "../lib/queue/leases.ts";
import type { QueueName } from "../lib/queue/queue.ts";
import type { Services } from "../lib/services.ts";
import { keepLeases } from "./leases.ts";
import { startPoller } from "./poller.ts";

/** What mail and webhooks each do in their own way. */
export type Outbox<Claim, Finished> = {
  queue: QueueName;
  /** Leases as many due rows as there is room to try now. */
  claim(): Promise<Claimed<Claim>>;
  renew(claims: Claim[]): Promise<Claim[]>;
  /** Never rejects. `holdsLease` is for the last moment before anything leaves. */
  makeTry(claim: Claim, holdsLease: () => boolean): Promise<Finished>;
  record(tries: Finished[]): Promise<(Recorded | Locked)[]>;
  /** Ends the tries under way. */
  close(): void;
};

// Within the ten seconds that Docker allows after SIGTERM. A try that is cut off is recorded and repeated.
const FINISH_MS = 7000;
const RECORD_AGAIN_MS = 500;
// A transaction costs about as much as five rows in it, so under load outcomes and free places gather a little.
const RECORD_GAP_MS = 50;
const GATHER_MS = 2;

/** Claims an outbox's rows as places come free, tries each under a lease, and records how it ended. */
export async function startLeaseLoop<Claim extends AttemptRef, Finished>(
  services: Services,
  outbox: Outbox<Claim, Finished>,
): Promise<Stoppable> {
  const { log, counters } = services;
  const leases = keepLeases(log, outbox.renew);
  const record = createBatcher(outbox.record, undefined, RECORD_GAP_MS);
  const inHand = new Set<Promise<void>>();
  let underWay = 0;
  let closed = false;
  let gathering: NodeJS.Timeout | undefined;
  let askingAgain: NodeJS.Timeout | undefined;

  function resume() {
    clearTimeout(gathering);
    gathering = undefined;
    poller.resume();
  }

  /** An outcome that is known is worth waiting for: without it, the row would be tried again. */
  async function recordOnceAvailable(finished: Finished) {
    for (;;) {
      try {
        return await record(finished);
      } catch (error) {
        counters.add("fault", faultOf(error));
        if (closed || !isUnavailable(error)) throw error;
        await sleep(RECORD_AGAIN_MS);
      }
    }
  }

  async function tryAndRecord(claim: Claim) {
    underWay++;
    const finished = await outbox.makeTry(claim, () => leases.holds(claim));
    if (--underWay === 0) resume();
    else gathering ??= setTimeout(resume, GATHER_MS);

    const facts = { queue: outbox.queue, attempt_id: claim.id, correlation_id: claim.correlationId };
    try {
      if ((await recordOnceAvailable(finished)) === "lease_lost")
        log.warn(facts, "a try ended after its lease");
    } catch (error) {
      log.error({ ...facts, error: describeError(error) }, "recording a try failed");
    }
    leases.release(claim);
  }

  const poller = await startPoller(services, outbox.queue, async () => {
    if (gathering) return "blocked";
    const askedAt = performance.now();
    const { claims, took, drained, postponed } = await outbox.claim();
    for (const claim of claims) {
      leases.hold(claim, askedAt);
      const work = tryAndRecord(claim).finally(() => inHand.delete(work));
      inHand.add(work);
    }
    if (postponed) {
      clearTimeout(askingAgain);
      askingAgain = setTimeout(poller.wake, POSTPONE_SECONDS * 1000 + 5).unref();
    }
    if (drained) return "drained";
    return took ? "more" : "blocked";
  });

  return {
    async stop() {
      await poller.stop();
      await within(FINISH_MS, Promise.all(inHand)).catch(() => {});
      closed = true;
      outbox.close();
      await Promise.all(inHand);
      await leases.stop();
    },
  };
}
