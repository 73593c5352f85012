import { on } from "node:events";
import pWaitFor from "p-wait-for";
import { personOf } from "../checker/evidence.ts";
import type { Mail } from "../checker/history.ts";
import { exchange } from "../load/http.ts";
import type { Scene } from "./kind.ts";

/** How long a fault waits for what a broken product may never bring about. It spans the other parts' faults. */
export const PATIENCE_MS = 90_000;
// After one miss the run has failed, and only has to end.
const LAST_PATIENCE_MS = 5000;

/** Waits for what the product owes, and leaves a note for the checker if that never comes. */
export async function expect(
  { note, missed }: Scene,
  what: string,
  wait: (signal: AbortSignal) => Promise<unknown>,
) {
  const signal = AbortSignal.timeout(missed.length > 0 ? LAST_PATIENCE_MS : PATIENCE_MS);
  await wait(signal).catch((error) => {
    if (!signal.aborted) throw error;
    missed.push(what);
    note({ is: "missed", what });
  });
}

export const expectMail = (scene: Scene, what: string, fits: (mail: Mail, worker: number) => boolean) =>
  expect(scene, what, async (signal) => {
    for await (const [mail, worker] of on(scene.routes.arrivals, "mail", { signal }))
      if (fits(mail, worker)) return;
  });

/** Only a working web process and a working worker can mail somebody who has not yet arrived. */
export function expectNewMail(scene: Scene, what: string) {
  const { number } = scene.load.newPerson();
  return expectMail(scene, what, ({ to }) => personOf(to[0] ?? "") > number);
}

export function expectReady(scene: Scene, what: string) {
  const isReady = async (port: number) =>
    (await exchange(port, { method: "GET", path: "/readyz", headers: {} })).status === 200;
  return expect(scene, what, (signal) =>
    Promise.all(scene.webs.map(({ port }) => pWaitFor(() => isReady(port), { interval: 250, signal }))),
  );
}
