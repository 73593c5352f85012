import { setTimeout as sleep } from "node:timers/promises";
import pWaitFor from "p-wait-for";
import { together } from "../load/together.ts";
import { startBackup, startNextMigration } from "../rig/upgrade.ts";
import { expect, expectReady } from "./expect.ts";
import type { FaultKind, Scene } from "./kind.ts";

// Somebody else is in the way, and calls that have nothing to do with them must all be served.

const WRONG_CODES_PER_WEB = 300;
// Past the deadline of a call, so that one which is held up by mistake fails.
const HELD_MS = 5000;

/** Signs bystanders up, twenty a second and with no second try, for as long as `trouble` lasts. */
async function amidBystanders({ load }: Scene, trouble: Promise<unknown>) {
  const calls: Promise<unknown>[] = [];
  const ended = trouble.then(() => true);
  do {
    const person = load.newPerson();
    calls.push(
      load.client.once({ person: person.number, intent: person.requestIntent({ bystander: true }) }),
    );
  } while (!(await Promise.race([ended, sleep(50)])));
  await Promise.all(calls);
}

/** No other fault may strike the database or a web process meanwhile, since it would explain a 503. */
const ofNeighbour = (what: string, strike: (scene: Scene) => Promise<unknown>): FaultKind => ({
  name: `neighbour: ${what}`,
  targets: () => ["database"],
  spares: (rig) => rig.webs,
  async strike(scene) {
    await expectReady(scene, `every web process ready before "${what}"`);
    await strike(scene);
  },
});

async function lockBudget(scene: Scene) {
  const person = scene.load.newPerson();
  await person.request();
  async function keepAsking() {
    for (let waited = 0; waited < HELD_MS; waited += 1000) {
      void person.request();
      await sleep(1000);
    }
  }
  const lock = `select from postproof.budgets where subject in
    (select replace(address_key::text, '-', '') from postproof.verifications where email = '${person.email}') for update`;
  await scene.database.holding(lock, () => amidBystanders(scene, keepAsking()));
}

async function floodWithCodes(scene: Scene) {
  const { load, webs } = scene;
  const person = load.newPerson();
  const requestId = await person.request();
  const intent = {
    app: person.app.name,
    operation: "confirm",
    requestId,
    code: "000000",
    ...person.withoutKey(),
  } as const;
  const guess = () => load.client.once({ person: person.number, intent });
  await amidBystanders(scene, together(WRONG_CODES_PER_WEB * webs.length, guess));
}

async function migrateDuringBackup(scene: Scene) {
  const backup = await startBackup(scene.database.primary().url);
  await using migration = await startNextMigration(scene.network.url);
  async function upgrade() {
    await expect(scene, "word from migrate that it waits for the backup", (signal) =>
      pWaitFor(() => migration.output().includes("Waiting for pg_dump"), { signal }),
    );
    await sleep(HELD_MS);
    await backup.finish();
    await expect(scene, "the migration's success after the backup", (signal) =>
      pWaitFor(migration.hasSucceeded, { signal }),
    );
  }
  await amidBystanders(scene, upgrade());
}

export const NEIGHBOUR_FAULTS: FaultKind[] = [
  ofNeighbour("a budget row is locked", lockBudget),
  ofNeighbour("a flood of wrong codes", floodWithCodes),
  ofNeighbour("migrate during a backup", migrateDuringBackup),
];
