import { setTimeout as sleep } from "node:timers/promises";
import type { Fault } from "../../lib/testing/faults.ts";
import type { Person } from "./person.ts";
import { together } from "./together.ts";

// What people do. No story judges an answer: that is the checker's work.

type Story = (person: Person) => Promise<unknown>;

const hesitate = ({ random }: Person) => sleep(random.pick([0, 0, 5, 20, 100, 400]));

async function signsUp(person: Person) {
  const requestId = await person.request({ method: person.random.pick(["both", "link", "code"]) });
  if (!requestId) return;
  await person.use((await person.read())[0], requestId);
  if (person.random.chance(0.2)) await person.call({ operation: "status", requestId });
}

async function followsLink(person: Person) {
  if (!(await person.request({ method: "link" }))) return;
  const token = (await person.read())[0]?.token;
  if (!token) return;
  const visit = (operation: "open" | "press") => person.call({ operation, token, ...person.withoutKey() });
  await visit("open");
  // For the others, only a mail scanner has come.
  if (person.random.chance(0.7)) await together(2, () => visit("press"));
}

async function signsUpWithoutKey(person: Person) {
  // The second round asks for an address that is verified.
  for (const round of [1, 2]) {
    const requestId = await person.request(person.withoutKey());
    if (!requestId) return;
    const mail = (await person.read(round))[round - 1];
    await together(2, () => person.use(mail, requestId, person.withoutKey()));
    await person.call({ operation: "status", requestId, ...person.withoutKey() });
  }
}

async function doubleClicks(person: Person) {
  const intent = person.requestIntent();
  const [first] = await together(4, () => person.call(intent));
  const [mail] = await person.read();
  await together(3, () => person.use(mail, first?.body.request_id));
  await Promise.all([person.call(intent), person.call({ ...intent, email: person.otherEmail })]);
}

async function asksAgain(person: Person) {
  const requestId = await person.request();
  await (person.random.chance(0.5) ? person.read() : hesitate(person));
  const idempotencyKey = person.newKey();
  const [again] = await together(2, () => person.resend(requestId, { idempotencyKey }));
  await person.read();
  await hesitate(person);
  await Promise.all(person.peek().map((mail) => person.use(mail, again)));
}

async function correctsAddress(person: Person) {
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

async function asksForTwoAtOnce(person: Person) {
  const emails = [person.email, person.otherEmail];
  await Promise.all(emails.map((email) => person.request({ email })));
  await sleep(1000);
  await Promise.all(emails.map((email) => person.use(person.peek(email)[0])));
}

async function isCancelled(person: Person) {
  const requestId = await person.request();
  await (person.random.chance(0.5) ? person.read() : hesitate(person));
  const use = () => person.use(person.peek()[0], requestId);
  await Promise.all([person.call({ operation: "cancel", requestId }), person.random.chance(0.4) && use()]);
  await Promise.all([use(), person.resend(requestId)]);
}

async function comesLate(person: Person) {
  const requestId = await person.request({ expiresIn: 1 });
  const [mail] = await person.read();
  await sleep(person.random.between(900, 1800));
  await person.use(mail, requestId);
  if (await person.resend(requestId)) await person.use((await person.read(2))[1]);
}

async function isErased(person: Person) {
  const requestId = await person.request();
  if (person.random.chance(0.4)) await person.use((await person.read())[0], requestId);
  else await hesitate(person);
  await person.erase();
  await person.use(person.peek()[0]);
}

async function isGuessedAt(person: Person) {
  const requestId = await person.request();
  const [mail] = await person.read();
  const guess = () => `${person.random.between(0, 999_999)}`.padStart(6, "0");
  await together(14, () =>
    person.call({ operation: "confirm", requestId, code: guess(), ...person.withoutKey() }),
  );
  await person.use(mail);
}

async function isFlooded(person: Person) {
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

async function hasTroubledMailbox(person: Person) {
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

const WEIGHTS: [Story, number][] = [
  [signsUp, 33],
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
];

export const STORIES = WEIGHTS.flatMap(([story, weight]) => new Array<Story>(weight).fill(story));
