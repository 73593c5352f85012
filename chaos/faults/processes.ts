import { setTimeout as sleep } from "node:timers/promises";
import pWaitFor from "p-wait-for";
import type { Role } from "../rig/process.ts";
import type { Rig } from "../rig/rig.ts";
import { PATIENCE_MS } from "./expect.ts";
import { type FaultKind, lasting } from "./kind.ts";

// A lease lasts 15 seconds, and the sweep looks every 2.
const PAST_A_LEASE_MS = 18_000;

const ofProcess = (
  role: "web" | "worker",
  what: string,
  strike: (process: Role, rig: Rig) => Promise<unknown>,
): FaultKind => ({
  name: `${role}: ${what}`,
  targets: (rig) => rig[`${role}s`],
  strike: (rig, target) => strike(target as Role, rig),
});

const restart = (signal: "SIGKILL" | "SIGTERM") => (process: Role) => process.end(signal).then(process.start);
const freeze = (process: Role) => lasting(PAST_A_LEASE_MS, process.freeze, process.thaw);

/** Freezes the worker as a route takes its next mail: the answer reaches its socket, and it can write nothing. */
function freezeAtNext250(worker: Role, { routes, workers }: Rig) {
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const spring = ({ attemptId }: { attemptId: string }, index: number) => {
    if (workers[index] !== worker) return;
    worker.freeze();
    resolve(attemptId);
  };
  routes.arrivals.on("mail", spring);
  setTimeout(() => resolve(undefined), PATIENCE_MS).unref();
  return promise.finally(() => routes.arrivals.off("mail", spring));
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

export const PROCESS_FAULTS: FaultKind[] = [
  ...(["web", "worker"] as const).flatMap((role) => [
    ofProcess(role, "SIGKILL", restart("SIGKILL")),
    ofProcess(role, "SIGTERM", restart("SIGTERM")),
    ofProcess(role, "SIGSTOP past a lease", freeze),
  ]),
  ofProcess("worker", "SIGKILL between 250 and `sent`", killAfter250),
  ofProcess("worker", "SIGSTOP between 250 and `sent`, past the lease", outliveLease),
];
