import { DATABASE_FAULTS } from "./database.ts";
import { type FaultKind, lasting, ofPart } from "./kind.ts";
import { NEIGHBOUR_FAULTS } from "./neighbours.ts";
import { PROCESS_FAULTS } from "./processes.ts";
import { ROUTE_FAULTS } from "./routes.ts";

const endpointThat = (manner: "fails" | "hangs", mostMs: number) =>
  ofPart("webhook endpoint", manner, ({ endpoints, random }) =>
    lasting(
      random.between(3000, mostMs),
      () => endpoints.map((endpoint) => endpoint.behave(manner)),
      () => endpoints.map((endpoint) => endpoint.behave("answers")),
    ),
  );

export const FAULT_KINDS: FaultKind[] = [
  ...PROCESS_FAULTS,
  ...DATABASE_FAULTS,
  ...NEIGHBOUR_FAULTS,
  ...ROUTE_FAULTS,
  endpointThat("fails", 6000),
  endpointThat("hangs", 18_000),
];
