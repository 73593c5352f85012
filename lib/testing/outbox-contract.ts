import { isDeepStrictEqual } from "node:util";
import type { Attempt } from "../../packages/client/src/index.ts";
import { brokenAt } from "./chain-error.ts";

export const eventsOf = (attempt: Attempt, ...types: string[]) =>
  attempt.events.filter(({ type }) => types.includes(type));

/** Throws unless the attempt was committed with exactly one outbox row, which holds its ID and nothing else. */
export function checkOutboxContract(attempt: Attempt) {
  const { outbox, id } = attempt;
  const clauses = {
    "an outbox row of type email_verification_requested":
      outbox?.event_type === "email_verification_requested",
    "the attempt as the row's aggregate": outbox?.aggregate_id === id,
    "a payload of the attempt's ID alone": isDeepStrictEqual(outbox?.payload, { attempt_id: id }),
    "exactly one attempt.created event": eventsOf(attempt, "attempt.created").length === 1,
    "exactly one outbox.committed event": eventsOf(attempt, "outbox.committed").length === 1,
  };
  const broken = Object.entries(clauses).flatMap(([clause, holds]) => (holds ? [] : [clause]));
  if (broken.length > 0) throw brokenAt("contract", `Expected ${broken.join(", and ")}.`, attempt);
}
