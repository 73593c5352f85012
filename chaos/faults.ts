import { setTimeout as sleep } from "node:timers/promises";
import pWaitFor from "p-wait-for";
import type { Random } from "./random.ts";
import type { Role } from "./rig/process.ts";
import { type Rig, SMTP_TIMEOUT_SECONDS } from "./rig/rig.ts";

/** A part of the rig has one fault at a time; faults of different parts overlap. */
export type Target = Role | "database" | "relay" | "webhook endpoint";

export type FaultKind = {
  name: string;
  targets(rig: Rig): Target[];
  /** Resolves once the part is whole again. */
  strike(rig: Rig, target: Target, random: Random): Promise<unknown>;
};

// A lease lasts 15 seconds, and the sweep looks every 2.
const PAST_A_LEASE_MS = 18_000;
// How long a fault waits for a condition that a broken product may never bring about.
const PATIENCE_MS = 60_000;

const ofProcess = (
  role: "web" | "worker",
  what: string,
  strike: (process: Role, rig: Rig) => Promise<unknown>,
): FaultKind => ({
  name: `${role}: ${what}`,
  targets: (rig) => rig[`${role}s`],
  strike: (rig, target) => strike(target as Role, rig),
});

const ofPart = (
  part: Exclude<Target, Role>,
  what: string,
  strike: (rig: Rig, random: Random) => unknown,
): FaultKind => ({
  name: `${part}: ${what}`,
  targets: () => [part],
  strike: async (rig, _target, random) => strike(rig, random),
});

async function lasting(milliseconds: number, begin: () => unknown, end: () => unknown) {
  await begin();
  await sleep(milliseconds);
  await end();
}

const restart = (signal: "SIGKILL" | "SIGTERM") => (process: Role) => process.end(signal).then(process.start);
const freeze = (process: Role) => lasting(PAST_A_LEASE_MS, process.freeze, process.thaw);

/** Freezes the worker as the relay takes its next mail: the 250 reaches its socket, and it can write nothing. */
function freezeAtNext250(worker: Role, { relays, workers }: Rig) {
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const spring = ({ attemptId }: { attemptId: string }, index: number) => {
    if (workers[index] !== worker) return;
    worker.freeze();
    resolve(attemptId);
  };
  relays.arrivals.on("mail", spring);
  setTimeout(() => resolve(undefined), PATIENCE_MS).unref();
  return promise.finally(() => relays.arrivals.off("mail", spring));
}

async function killAfter250(worker: Role, rig: Rig) {
  await freezeAtNext250(worker, rig);
  await sleep(20);
  await restart("SIGKILL")(worker);
}

async function outliveLease(worker: Role, rig: Rig) {
  const attemptId = await freezeAtNext250(worker, rig);
  await sleep(PAST_A_LEASE_MS);
  const isSwept = () =>
    rig.database
      .query(`select from postproof.email_outbox where aggregate_id = '${attemptId}' and lease_until < now()`)
      .then(
        (overdue) => overdue.length === 0,
        () => false,
      );
  if (attemptId) await pWaitFor(isSwept, { interval: 250, timeout: PATIENCE_MS }).catch(() => {});
  worker.thaw();
}

const relayOutage = (outage: "down" | "refuse-password") => (rig: Rig, random: Random) =>
  lasting(
    random.between(500, 2500),
    () => rig.relays.setOutage(outage),
    () => rig.relays.setOutage(undefined),
  );

const lateGreeting =
  (delayMs: number) =>
  ({ relays }: Rig) =>
    lasting(
      SMTP_TIMEOUT_SECONDS * 1000 + 300,
      () => relays.delayGreeting(delayMs),
      () => relays.delayGreeting(0),
    );

const endpointThat =
  (manner: "fails" | "hangs", mostMs: number) =>
  ({ endpoint }: Rig, random: Random) =>
    lasting(
      random.between(3000, mostMs),
      () => endpoint.behave(manner),
      () => endpoint.behave("answers"),
    );

/** Faults of single recipients belong to the load: see `stories.ts`. */
export const FAULT_KINDS: FaultKind[] = [
  ...(["web", "worker"] as const).flatMap((role) => [
    ofProcess(role, "SIGKILL", restart("SIGKILL")),
    ofProcess(role, "SIGTERM", restart("SIGTERM")),
    ofProcess(role, "SIGSTOP past a lease", freeze),
  ]),
  ofProcess("worker", "SIGKILL between 250 and `sent`", killAfter250),
  ofProcess("worker", "SIGSTOP between 250 and `sent`, past the lease", outliveLease),
  ofPart("database", "stopped at once and restarted", ({ database }, random) =>
    lasting(random.between(0, 1500), database.crash, database.restart),
  ),
  ofPart("database", "connections cut", ({ network }) => network.cut()),
  ofPart("database", "connections ended by the server", ({ database }) =>
    database.query(
      "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'postproof'",
    ),
  ),
  ofPart("database", "network stalled", ({ network }, random) =>
    lasting(
      random.between(2000, 7000),
      () => network.stall(true),
      () => network.stall(false),
    ),
  ),
  ofPart("relay", "down", relayOutage("down")),
  ofPart("relay", "wrong password", relayOutage("refuse-password")),
  ofPart("relay", "no greeting", lateGreeting(3_600_000)),
  ofPart("relay", "greeting after 10 s", lateGreeting(10_000)),
  ofPart("relay", "connections dropped", ({ relays }) => relays.dropConnections()),
  ofPart("webhook endpoint", "fails", endpointThat("fails", 6000)),
  ofPart("webhook endpoint", "hangs", endpointThat("hangs", 18_000)),
];
