import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "../lib/base/redact.ts";
import { isUnavailable, within } from "../lib/base/unavailable.ts";
import { createBatcher } from "../lib/db/batcher.ts";
import { faultOf } from "../lib/db/errors.ts";
import { type Claim, claimMail, POSTPONE_SECONDS } from "../lib/deliveries/claim.ts";
import { type FinishedTry, recordOutcomes } from "../lib/deliveries/record-outcome.ts";
import { sendMail } from "../lib/deliveries/send.ts";
import { createComposer } from "../lib/mail/compose.ts";
import { traceTry } from "../lib/observability/tracing/spans.ts";
import { openTransport } from "../lib/providers/open-transport.ts";
import type { Outcome } from "../lib/providers/outcome.ts";
import type { Stoppable } from "../lib/queue/repeat.ts";
import type { Services } from "../lib/services.ts";
import { keepLeases } from "./leases.ts";
import { startPoller } from "./poller.ts";

// The share of connections that retries and bulk mail leave to people who are signing up now.
const RESERVED_SHARE = 0.2;
// Within the ten seconds that Docker allows after SIGTERM. A try that is cut off is recorded and repeated.
const FINISH_MS = 7000;
const RECORD_AGAIN_MS = 500;
// A transaction costs about as much as five mails in it, so under load outcomes and free connections gather a little.
const RECORD_GAP_MS = 20;
const GATHER_MS = 2;

/** Claims mail as connections come free, sends it, and records how each try ended. */
export async function startDelivery(services: Services): Promise<Stoppable> {
  const { settings, log } = services;
  const composer = createComposer(settings);
  const [route] = settings.routes;
  const mailer = { settings, composer, route, transport: openTransport(route, settings) };
  const leases = keepLeases(services);
  const record = createBatcher(
    (set: FinishedTry[]) => recordOutcomes(services, set),
    undefined,
    RECORD_GAP_MS,
  );
  const connections = route.POSTPROOF_SMTP_CONNECTIONS;
  const room = { free: connections, background: Math.max(1, Math.floor(connections * (1 - RESERVED_SHARE))) };
  const inHand = new Set<Promise<void>>();
  let cutOff = false;

  let gathering: NodeJS.Timeout | undefined;
  function resume() {
    clearTimeout(gathering);
    gathering = undefined;
    poller.resume();
  }

  function occupy(claim: Claim, places: 1 | -1) {
    room.free -= places;
    if (claim.bulk || claim.tries > 1) room.background -= places;
  }

  async function deliver(claim: Claim) {
    const ids = { attempt_id: claim.id, correlation_id: claim.correlationId };
    occupy(claim, 1);
    const endSpan = services.tracing && traceTry(services.tracing, claim);
    const outcome = await sendMail(mailer, claim, () => leases.holds(claim)).catch((error): Outcome => {
      log.error({ ...ids, error: describeError(error) }, "building a mail failed");
      return { kind: "retry", reason: "internal_error" };
    });
    endSpan?.(outcome);
    occupy(claim, -1);
    if (room.free === connections) resume();
    else gathering ??= setTimeout(resume, GATHER_MS);
    try {
      const result = await recordOnceAvailable({ claim, outcome });
      if (result === "lease_lost") log.warn({ ...ids, outcome: outcome.kind }, "a try ended after its lease");
    } catch (error) {
      log.error({ ...ids, outcome: outcome.kind, error: describeError(error) }, "recording a try failed");
    }
    leases.release(claim);
  }

  /** An outcome that is known is worth waiting for: without it, the sweep would send the mail again. */
  async function recordOnceAvailable(finished: FinishedTry) {
    for (;;) {
      try {
        return await record(finished);
      } catch (error) {
        services.counters.add("fault", faultOf(error));
        if (cutOff || !isUnavailable(error)) throw error;
        await sleep(RECORD_AGAIN_MS);
      }
    }
  }

  let askingAgain: NodeJS.Timeout | undefined;
  const poller = await startPoller(services, "mail", async () => {
    if (room.free === 0 || gathering) return "blocked";
    const askedAt = performance.now();
    const { claims, took, drained, postponed } = await claimMail(services, { ...room });
    for (const claim of claims) {
      leases.hold(claim, askedAt);
      const delivery = deliver(claim).finally(() => inHand.delete(delivery));
      inHand.add(delivery);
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
      cutOff = true;
      mailer.transport.close();
      await Promise.all(inHand);
      await leases.stop();
    },
  };
}
