import { setTimeout as sleep } from "node:timers/promises";
import type { Fault } from "../../lib/testing/faults.ts";
import {
  ASKS_TWICE,
  changesAddress,
  floodsInboxes,
  isRefusedInBothApps,
  isSetByHostApp,
  isTriedByOtherApp,
  provesAgain,
} from "./life-stories.ts";
import type { Account, Person } from "./person.ts";
import { together } from "./together.ts";

// What people do. No story judges an answer: that is the checker's work.

type Story<Actor> = (person: Actor) => Promise<unknown>;

const hesitate = ({ random }: Account) => sleep(random.pick([0, 0, 5, 20, 100, 400]));

async function signsUp(person: Account) {
  const requestId = await person.request({ method: person.random.pick(["both", "link", "code"]) });
  if (!requestId) return;
  const look = () => person.random.chance(0.2) && person.call({ operation: "status", requestId });
  await look();
  const [mail] = await person.read();
  await (mail?.code && person.random.chance(0.2) ? person.typeCode(mail) : person.use(mail, requestId));
  await look();
}

async function followsLink(person: Account) {
  if (!(await person.request({ method: "link" }))) return;
  const token = (await person.read())[0]?.token;
  if (!token) return;
  const visit = (operation: "open" | "press") => person.call({ operation, token, ...person.withoutKey() });
  await visit("open");
  // For the others, only a mail scanner has come.
  if (person.random.chance(0.7)) await together(2, () => visit("press"));
}

async function signsUpWithoutKey(person: Account) {
  // The second round asks for an address that is verified.
  for (const round of [1, 2]) {
    const requestId = await person.request(person.withoutKey());
    if (!requestId) return;
    const mail = (await person.read(round))[round - 1];
    await together(2, () => person.use(mail, requestId, person.withoutKey()));
    await person.call({ operation: "status", requestId, ...person.withoutKey() });
  }
}

async function doubleClicks(person: Account) {
  const intent = person.requestIntent();
  const [first] = await together(4, () => person.call(intent));
  const [mail] = await person.read();
  await together(3, () => person.use(mail, first?.body.request_id));
  await Promise.all([person.call(intent), person.call({ ...intent, email: person.otherEmail })]);
}

async function asksAgain(person: Account) {
  const requestId = await person.request();
  await (person.random.chance(0.5) ? person.read() : hesitate(person));
  const idempotencyKey = person.newKey();
  const [again] = await together(2, () => person.resend(requestId, { idempotencyKey }));
  await person.read();
  await hesitate(person);
  await Promise.all(person.peek().map((mail) => person.use(mail, again)));
}

async function correctsAddress(person: Account) {
  const mistyped = await person.request();
  await (person.random.chance(0.6) ? person.read() : hesitate(person));
  const stranger = () => Promise.all([person.use(person.peek()[0], mistyped), person.resend(mistyped)]);
  const [requestId] = await Promise.all([
    person.request({ email: person.otherEmail }),
    person.random.chance(0.4) && stranger(),
  ]);
  if (person.random.chance(0.5)) await stranger();
  if (requestId) await person.use((await person.read(1, person.otherEmail))[0], requestId);
  await stranger();
}

async function asksForTwoAtOnce(person: Account) {
  const emails = [person.email, person.otherEmail];
  await Promise.all(emails.map((email) => person.request({ email })));
  await sleep(1000);
  await Promise.all(emails.map((email) => person.use(person.peek(email)[0])));
}

async function isCancelled(person: Account) {
  const requestId = await person.request();
  await (person.random.chance(0.5) ? person.read() : hesitate(person));
  const use = () => person.use(person.peek()[0], requestId);
  const way = person.random.pick([
    { operation: "cancel" },
    { operation: "correct", ...person.withoutKey() },
  ] as const);
  await Promise.all([person.call({ ...way, requestId }), person.random.chance(0.4) && use()]);
  await Promise.all([use(), person.resend(requestId), person.call({ operation: "status", requestId })]);
}

async function comesLate(person: Account) {
  const requestId = await person.request({ expiresIn: 1 });
  const [mail] = await person.read();
  await sleep(person.random.between(900, 1800));
  await person.use(mail, requestId);
  const renew = async () =>
    (await person.call({ operation: "renew", token: mail?.token, ...person.withoutKey() })).status === 303;
  const isRenewed = await (mail && person.random.chance(0.5) ? renew() : person.resend(requestId));
  if (isRenewed) await person.use((await person.read(2))[1]);
}

async function isErased(person: Account) {
  const requestId = await person.request();
  if (person.random.chance(0.4)) await person.use((await person.read())[0], requestId);
  else await hesitate(person);
  await person.erase();
  await person.use(person.peek()[0]);
}

async function isGuessedAt(person: Account) {
  const requestId = await person.request();
  const [mail] = await person.read();
  const guess = () => `${person.random.between(0, 999_999)}`.padStart(6, "0");
  await together(14, () =>
    person.call({ operation: "confirm", requestId, code: guess(), ...person.withoutKey() }),
  );
  await person.use(mail);
}

async function isFlooded(person: Account) {
  const requestId = await person.request();
  await together(5, () => person.resend(requestId));
  await Promise.all([
    together(4, () => person.request()),
    together(13, () => person.request(person.withoutKey())),
  ]);
}

/** Each of these lasts for one try at each worker, but for the 550, whose reply quotes the address. */
const RECIPIENT_FAULTS: Fault[] = [
  { kind: "defer", times: 1 },
  { kind: "defer", at: "data", times: 1 },
  { kind: "drop", times: 1 },
  { kind: "drop", times: 1 },
  { kind: "drop", times: 1, delivered: false },
  { kind: "drop", at: "recipient", times: 1 },
  { kind: "stall", times: 1 },
  { kind: "reject" },
];

async function hasTroubledMailbox(person: Account) {
  const fault = person.random.pick(RECIPIENT_FAULTS);
  const quoting = fault.kind === "defer" && { reply: `451 4.2.0 <${person.email}> is greylisted` };
  person.setFault({ ...fault, ...quoting });
  // A wait longer than the lifetime stands for a quarter of an hour of 451s.
  const requestId = await person.request({ expiresIn: quoting ? 1 : undefined });
  if (fault.kind === "reject") return person.request(person.withoutKey());
  if (person.random.chance(0.2)) await hesitate(person).then(() => person.resend(requestId));
  const [mail] = await person.read();
  if (person.random.chance(0.4)) await person.use(mail, requestId);
}

const weighted = <Actor>(weights: [Story<Actor>, number][]) =>
  weights.flatMap(([story, weight]) => new Array<Story<Actor>>(weight).fill(story));

const IN_ONE_APP = weighted([
  [signsUp, 20],
  [followsLink, 8],
  [signsUpWithoutKey, 6],
  [doubleClicks, 8],
  [asksAgain, 10],
  [correctsAddress, 8],
  [asksForTwoAtOnce, 3],
  [isCancelled, 6],
  [comesLate, 5],
  [isErased, 3],
  [isGuessedAt, 2],
  [isFlooded, 1],
  [hasTroubledMailbox, 7],
  [changesAddress, 8],
  [provesAgain, 10],
  ...ASKS_TWICE.map((story): [Story<Account>, number] => [story, 1]),
  [isSetByHostApp, 3],
  [floodsInboxes, 1],
]);

/** Two stories at once, of which neither may notice the other. */
const usesBothApps = (person: Person) =>
  Promise.all([person, person.namesake()].map((account) => account.random.pick(IN_ONE_APP)(account)));

export const STORIES: Story<Person>[] = [
  ...IN_ONE_APP,
  ...weighted([
    [usesBothApps, 30],
    [isTriedByOtherApp, 8],
    [isRefusedInBothApps, 2],
  ]),
];
