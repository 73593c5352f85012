import { setTimeout as sleep } from "node:timers/promises";
import type { Limit, Outage } from "../../lib/testing/faults.ts";
import type { Mail } from "../checker/history.ts";
import { together } from "../load/together.ts";
import type { ApiFault } from "../rig/mail-api.ts";
import { FIRST_ROUTE, SECOND_ROUTE } from "../rig/routes.ts";
import { expectMail, expectNewMail } from "./expect.ts";
import { type FaultKind, lasting, ofPart, type Scene } from "./kind.ts";

const CROWD = 40;
const SILENT_DOMAIN = "silent.test";
// Between its faults the first route takes this many mails, so that those of single recipients get their turn.
const CALM_MAILS = 40;

// The silent domain's mail goes by the second route even while the first is well.
const isOrdinary = ({ to }: Mail) => !to[0]?.endsWith(SILENT_DOMAIN);

/** It strikes once the first route is in use, and not while that still rests. `users` are the workers that use it. */
const ofRoutes = (what: string, strike: (scene: Scene, users: Set<number>) => unknown) =>
  ofPart("routes", what, async (scene) => {
    const users = new Set<number>();
    let taken = 0;
    await expectMail(scene, `the first route to be in use before "${what}"`, (mail, worker) => {
      if (mail.route === FIRST_ROUTE) users.add(worker);
      else if (isOrdinary(mail)) users.delete(worker);
      return mail.route === FIRST_ROUTE && ++taken === CALM_MAILS;
    });
    await strike(scene, users);
    await expectMail(
      scene,
      `the first route to be used after "${what}"`,
      ({ route }) => route === FIRST_ROUTE,
    );
  });

/** It lasts until a worker that used the first route has met it, and has turned to the second. */
const failingOver = (what: string, begin: (scene: Scene) => unknown, end: (scene: Scene) => unknown) =>
  ofRoutes(`the first ${what}`, async (scene, users) => {
    await begin(scene);
    await sleep(scene.random.between(300, 800));
    await expectMail(
      scene,
      `mail by the second route while the first ${what}`,
      (mail, worker) => mail.route === SECOND_ROUTE && isOrdinary(mail) && users.has(worker),
    );
    await end(scene);
  });

const firstOut = (what: string, outage: Outage) =>
  failingOver(
    what,
    ({ routes }) => routes.setOutage(outage),
    ({ routes }) => routes.setOutage(undefined),
  );

const bothOut = (what: string, milliseconds: number, first: Outage, second: ApiFault) =>
  ofRoutes(`both ${what}`, ({ routes }) =>
    lasting(
      milliseconds,
      () => Promise.all([routes.setApiFault(second), routes.setOutage(first)]),
      () => Promise.all([routes.setApiFault(undefined), routes.setOutage(undefined)]),
    ),
  );

/** A crowd signs up, which takes the route past its limit. */
const limited = (what: string, limit: Omit<Limit, "kind">) =>
  ofRoutes(`the first ${what}`, async ({ routes, load }) => {
    await routes.setOutage({ kind: "limit", ...limit });
    await together(CROWD, () => load.newPerson().request());
    await sleep(1500);
    await routes.setOutage(undefined);
  });

async function silenceDomain(scene: Scene) {
  const { routes, load } = scene;
  routes.setFault(`@${SILENT_DOMAIN}`, { kind: "stall", at: "recipient" });
  // In waves, since the first route may be out for some of the time.
  for (let wave = 0; wave < 4; wave++) {
    await together(CROWD / 2, () => load.newPerson(SILENT_DOMAIN).request());
    await sleep(3000);
  }
  await expectNewMail(scene, "other mail while one domain is silent");
  routes.setFault(`@${SILENT_DOMAIN}`, undefined);
}

/** Faults of single recipients belong to the load: see `stories.ts`. */
export const ROUTE_FAULTS: FaultKind[] = [
  firstOut("is down", "down"),
  firstOut("never greets", "no-greeting"),
  failingOver(
    "greets after 10 s",
    ({ routes }) => routes.delayGreeting(10_000),
    ({ routes }) => routes.delayGreeting(0),
  ),
  firstOut("refuses our password", "refuse-password"),
  firstOut("refuses our greeting", "refuse-greeting"),
  firstOut("refuses our sender", "refuse-sender"),
  firstOut("refuses to relay", "refuse-relaying"),
  firstOut("refuses over our quota", "refuse-quota"),
  firstOut("refuses over our rate", "refuse-rate"),
  firstOut("refuses our account", "refuse-account"),
  firstOut("refuses in unknown words", { kind: "reject", reply: "554 Vorgang QX-17 abgebrochen" }),
  firstOut("hangs up after the message", "hang-up"),
  ofRoutes("the first drops its connections", ({ routes }) => routes.dropConnections()),
  limited("allows one connection", { connections: 1 }),
  limited("allows five mails a second", { mailsPerSecond: 5 }),
  bothOut("are down", 3000, "down", { kind: "down" }),
  bothOut("refuse over our quota", 5000, "refuse-quota", { kind: "quota" }),
  bothOut("hang up after the message", 8000, "hang-up", { kind: "drop" }),
  bothOut("take the mail and hang up", 2000, { kind: "drop" }, { kind: "drop", delivered: true }),
  ofPart("domain", "RCPT is never answered", silenceDomain),
];
