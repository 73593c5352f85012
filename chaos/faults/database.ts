import { setTimeout as sleep } from "node:timers/promises";
import { loseStandby } from "../rig/cluster.ts";
import { OF_PRODUCT } from "../rig/database.ts";
import { expectNewMail, expectReady } from "./expect.ts";
import { type FaultKind, lasting, ofPart, type Scene } from "./kind.ts";

const ADDRESS_MOVES_AFTER_MS = 5000;
// Twice the product's deadline, by when backends that it had abandoned would have piled up.
const BLOCKED_MS = 8000;

/** Each ends only when mail leaves again, so that the other parts' faults get their share of a working database. */
const ofDatabase = (what: string, strike: (scene: Scene) => unknown) =>
  ofPart("database", what, async (scene) => {
    await strike(scene);
    await expectNewMail(scene, `new mail after the database's fault "${what}"`);
  });

async function countBackends({ database, note }: Scene) {
  for (const end = performance.now() + BLOCKED_MS; performance.now() < end; await sleep(500)) {
    const counts = await database.query<{ process: string; count: number }>(
      `select application_name as process, count(*)::int from pg_stat_activity where ${OF_PRODUCT} group by 1`,
    );
    for (const count of counts) note({ is: "backends", ...count });
  }
}

async function promoteReplica(scene: Scene) {
  const url = await scene.database.failOver();
  await sleep(ADDRESS_MOVES_AFTER_MS);
  scene.network.moveTo(url);
  await expectReady(scene, "every web process ready on the promoted replica");
}

export const DATABASE_FAULTS: FaultKind[] = [
  ofDatabase("stopped at once and restarted", ({ database, random }) =>
    lasting(random.between(0, 1500), database.crash, database.restart),
  ),
  ofDatabase("connections cut", ({ network }) => network.cut()),
  ofDatabase("connections ended by the server", ({ database }) =>
    database.query(`select pg_terminate_backend(pid) from pg_stat_activity where ${OF_PRODUCT}`),
  ),
  ofDatabase("network stalled", ({ network, random }) =>
    lasting(
      random.between(2000, 7000),
      () => network.stall(true),
      () => network.stall(false),
    ),
  ),
  ofDatabase("replica promoted, old primary back read-only", promoteReplica),
  ofDatabase("read-only", ({ database, random }) =>
    lasting(
      random.between(1500, 3000),
      () => database.primary().set({ default_transaction_read_only: "on" }),
      () => database.primary().set({ default_transaction_read_only: "off" }),
    ),
  ),
  ofDatabase("table locked", (scene) =>
    scene.database.holding("lock table postproof.api_keys", () => countBackends(scene)),
  ),
  ofDatabase("synchronous standby gone", async (scene) => {
    const restore = await loseStandby(scene.database.primary());
    await countBackends(scene);
    await restore();
  }),
];
