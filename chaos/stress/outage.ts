import { setTimeout as sleep } from "node:timers/promises";
import { exchange } from "../load/http.ts";
import type { Rig } from "../rig/rig.ts";
import { type Trial, timedRequest } from "./figure.ts";

const OUTAGE_SECONDS = 20;
const GIVE_UP_MS = 60_000;

type Act = (rig: Rig) => unknown;

const outage =
  (name: string, begin: Act, end: Act): Trial =>
  async (rig, load) => {
    const readyz = () => exchange(rig.webs[0]?.port ?? 0, { method: "GET", path: "/readyz", headers: {} });
    await begin(rig);
    const [calls, probes] = [[], []] as [ReturnType<typeof timedRequest>[], ReturnType<typeof readyz>[]];
    for (let tick = 0; tick < OUTAGE_SECONDS * 10; tick++) {
      calls.push(timedRequest(load));
      if (tick % 10 === 0) probes.push(readyz());
      await sleep(100);
    }
    const [answers, probed] = [await Promise.all(calls), await Promise.all(probes)];
    await end(rig);

    const returned = performance.now();
    const sinceReturn = () => performance.now() - returned;
    let last = await timedRequest(load);
    while (last.status !== 202 && sinceReturn() < GIVE_UP_MS)
      last = await sleep(100).then(() => timedRequest(load));
    const untilAccepted = sinceReturn();
    await Promise.race([last.person.read(), sleep(GIVE_UP_MS, undefined, { ref: false })]);
    return [
      {
        what: `Database ${name}: the slowest answer, ms`,
        value: Math.max(...answers.map((one) => one.milliseconds)),
        most: 5000,
      },
      {
        what: "…calls and `/readyz` probes without a 503",
        value: [...answers, ...probed].filter((one) => one.status !== 503).length,
        most: 0,
      },
      { what: "…from its return to a 202, ms", value: untilAccepted, most: 30_000 },
      { what: "…and to that request's mail, ms", value: sinceReturn(), most: 30_000 },
    ];
  };

export const stopped = outage(
  "stopped",
  ({ database }) => database.crash(),
  ({ database }) => database.restart(),
);
export const stalled = outage(
  "unreachable",
  ({ network }) => network.stall(true),
  ({ network }) => network.stall(false),
);
