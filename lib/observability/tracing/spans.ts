import { type Caller, isPublic } from "../../base/caller.ts";
import type { Outcome } from "../../providers/outcome.ts";
import type { Tracing } from "./tracing.ts";

/** A call that may lead to a mail. `traceparent` is its own span's, and goes onto the outbox row. */
export type TracedCall = {
  caller: Caller;
  traceparent?: string;
};

/** Puts a span around each call of `operation`. With tracing off, it gives `operation` itself. */
export function traceCalls<Call extends TracedCall, Result extends { outcome: string }>(
  tracing: Tracing | undefined,
  name: string,
  operation: (call: Call) => Promise<Result>,
): typeof operation {
  if (!tracing) return operation;
  return async (call) => {
    // A stranger decides neither which trace grows nor what is sampled.
    const span = tracing.start(name, "producer", isPublic(call.caller) ? undefined : call.caller.traceparent);
    let outcome: string | undefined;
    try {
      const result = await operation({ ...call, traceparent: span.traceparent });
      outcome = result.outcome;
      return result;
    } finally {
      const attributes = {
        "postproof.correlation_id": call.caller.correlationId,
        "postproof.outcome": outcome,
      };
      span.end(attributes, outcome ? undefined : "the call failed");
    }
  };
}

type TracedTry = {
  id: string;
  correlationId: string;
  domain: string;
  tries: number;
  traceparent: string | null;
};

/** Starts the span of one try of a mail, under that of its request, and gives the function that ends it. */
export function traceTry(tracing: Tracing, claim: TracedTry) {
  const span = tracing.start("deliver mail", "consumer", claim.traceparent);
  return (outcome: Outcome) =>
    span.end(
      {
        "postproof.correlation_id": claim.correlationId,
        "postproof.attempt_id": claim.id,
        "postproof.domain": claim.domain,
        "postproof.try": claim.tries,
        "postproof.outcome": outcome.kind,
      },
      outcome.kind === "sent" ? undefined : outcome.reason,
    );
}
