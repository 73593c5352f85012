import { setTimeout as sleep } from "node:timers/promises";
import type { Intent } from "../checker/history.ts";
import type { Account, Person } from "./person.ts";
import { together } from "./together.ts";

// What people do after their first mail: purposes, codes without their request, and the other app.

const ACTION = "Delete the workspace Oak";

/** By a proof, or on the host app's word. */
async function getsAddress(person: Account) {
  if (person.random.chance(0.4)) return person.setAddress(person.email);
  const { mail, requestId } = await person.ask();
  await person.use(mail, requestId);
}

export async function changesAddress(person: Account) {
  // Without a former address, there is nobody to tell.
  if (person.random.chance(0.85)) await getsAddress(person);
  const { mail, requestId } = await person.ask({ purpose: "change", email: person.otherEmail });
  await together(2, () => (person.random.chance(0.3) ? person.typeCode(mail) : person.use(mail, requestId)));
  // Whoever took the account would now try to keep the notice from leaving.
  await person.random.pick([
    () => person.request({ purpose: "change" }),
    () => person.request({ purpose: "reverify", email: undefined }),
    () => person.setAddress(person.otherEmail),
    () => person.call({ operation: "cancel", requestId }),
  ])();
  await person.readUser();
}

export async function provesAgain(person: Account) {
  const { random, otherEmail } = person;
  const reverify = {
    purpose: "reverify",
    email: random.pick([person.email, undefined]),
    action: ACTION,
  } as const;
  const askForChange = () => person.ask({ purpose: "change", email: otherEmail });
  // Too early, and then for the wrong address.
  if (random.chance(0.2)) await person.request(reverify);
  await getsAddress(person);
  if (random.chance(0.2)) await person.request({ ...reverify, email: otherEmail });

  const earlier = random.chance(0.5) ? await askForChange() : undefined;
  const { mail, requestId } = await person.ask(reverify);
  const change = earlier ?? (await askForChange());
  if (!requestId) return;
  if (random.chance(0.3)) await person.typeCode(mail);
  if (random.chance(0.2)) await person.call({ operation: "correct", requestId, ...person.withoutKey() });

  const prove = () => (random.chance(0.3) ? person.typeCode(mail, "reverify") : person.use(mail, requestId));
  const move = () => (random.chance(0.25) ? person.setAddress(otherEmail) : person.use(change.mail));
  await random.pick([
    () => prove().then(move),
    () => move().then(prove),
    () => Promise.all([prove(), move(), person.request(reverify)]),
  ])();
  await Promise.all([person.resend(requestId), person.readUser()]);
}

/** Types the first mail's code where the second request waits. */
async function typesEarlierCode(person: Account, first: Partial<Intent>, second = first) {
  const earlier = await person.ask(first);
  const requestId = await person.request(second);
  if (!requestId || !earlier.mail) return;
  await person.call({ operation: "confirm", requestId, code: earlier.mail.code });
  for (const id of [requestId, earlier.requestId]) await person.call({ operation: "status", requestId: id });
}

/** In the first three, the same request is made twice, and may take the code. In the others it may not. */
export const ASKS_TWICE: ((person: Account) => Promise<unknown>)[] = [
  (person) => typesEarlierCode(person, {}),
  (person) => typesEarlierCode(person, { metadata: { plan: "pro" } }),
  (person) => typesEarlierCode(person, person.withoutKey()),
  (person) => typesEarlierCode(person, { metadata: { plan: "free" } }, { metadata: { plan: "pro" } }),
  (person) => typesEarlierCode(person, {}, { action: ACTION }),
  (person) => typesEarlierCode(person, {}, { purpose: "change" }),
  (person) => typesEarlierCode(person, { userId: undefined }, person.withoutKey()),
  (person) => getsAddress(person).then(() => typesEarlierCode(person, { purpose: "reverify" })),
];

export async function isSetByHostApp(person: Account) {
  const { mail, requestId } = await person.ask();
  const use = () => person.use(mail, requestId);
  const address = person.random.pick([person.email, person.otherEmail]);
  await Promise.all([person.setAddress(address), person.random.chance(0.4) && use()]);
  await Promise.all([use(), person.resend(requestId), person.readUser()]);
}

/** Through the host app's own form: past the budget of one inbox, and then past that of the person's network. */
export async function floodsInboxes(person: Account) {
  let tags = 0;
  for (const address of [person.email, person.otherEmail]) {
    await together(9, () =>
      person.request({
        email: address.replace("@", `+${++tags}@`),
        userId: undefined,
        clientIp: person.withoutKey().ip,
      }),
    );
  }
}

/** The other app's key tries all that this app's user holds, and acts on its own user of that ID. */
export async function isTriedByOtherApp(person: Person) {
  const { mail, requestId } = await person.ask();
  if (!mail) return;
  const other = person.namesake();
  await Promise.all([
    other.call({ operation: "confirm", token: mail.token }),
    other.call({ operation: "confirm", requestId, code: mail.code }),
    other.typeCode(mail),
    other.resend(requestId),
    other.call({ operation: "status", requestId }),
    other.call({ operation: "cancel", requestId }),
    other.readUser(),
  ]);
  await person.random.pick([
    () => other.setAddress(other.otherEmail),
    () => other.request({ email: other.otherEmail }),
    () => other.erase(),
  ])();
  // Without a key, a token finds its own app on any host.
  await (person.random.chance(0.3) ? other.use(mail, undefined, other.withoutKey()) : person.use(mail));
  await Promise.all([person.readUser(), other.readUser()]);
}

/** One app's suppression must not stand in for the other's own try. */
export async function isRefusedInBothApps(person: Person) {
  person.setFault({ kind: "reject" });
  const requestId = await person.request();
  await sleep(1500);
  await person.call({ operation: "status", requestId, ...person.withoutKey() });
  await person.namesake().request();
}
