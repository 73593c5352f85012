import { setTimeout as sleep } from "node:timers/promises";
import { randomOf } from "../random.ts";
import { APPS, FIRST_APP } from "../rig/apps.ts";
import type { Rig } from "../rig/rig.ts";
import { createClient } from "./client.ts";
import { createInboxes } from "./inboxes.ts";
import { createPerson, type Person, type World } from "./person.ts";
import { STORIES } from "./stories.ts";

export type Load = ReturnType<typeof createLoad>;

type Options = { largestBatch?: number; onAnswer?: (milliseconds: number) => void };

const BATCH_SHARE = 0.02;
const MAX_OPEN_CALLS = 128;
const MAX_UNREAD_MAILS = 3000;

/** An import of many users. One in five has twenty dead addresses ahead of the good ones. */
async function importUsers({ client }: World, people: Person[], dead: number) {
  for (const person of people.slice(0, dead)) person.setFault({ kind: "reject" });
  const results = await client.batch(
    people.map((one) => ({ person: one.number, intent: one.requestIntent() })),
  );
  await Promise.all(
    people.map(async (person, index) => {
      const requestId = results[index]?.body.request_id;
      if (index < dead || !requestId || person.random.chance(0.7)) return;
      await person.use((await person.read())[0], requestId);
    }),
  );
}

/** The mixed load. The seed fixes who arrives, in which order, and what they do. */
export function createLoad(rig: Rig, { largestBatch = 100, onAnswer }: Options = {}) {
  const world: World = { rig, client: createClient(rig, onAnswer), inboxes: createInboxes(rig) };
  const { client, inboxes } = world;
  const random = randomOf(rig.seed, "arrivals");
  const underWay = new Set<Promise<unknown>>();
  let persons = 0;
  const newPerson = (domain?: string, app = FIRST_APP) => createPerson(world, ++persons, app, domain);

  // Dealt and not drawn, so that even a short run has every story.
  const deck: typeof STORIES = [];
  function nextStory() {
    if (deck.length === 0) deck.push(...random.shuffled(STORIES));
    return deck.pop() as (typeof STORIES)[number];
  }

  function arrive() {
    const isBatch = random.chance(BATCH_SHARE);
    const app = random.pick(APPS);
    const people = Array.from({ length: isBatch ? random.between(25, largestBatch) : 1 }, () =>
      newPerson(undefined, app),
    );
    const story = isBatch
      ? importUsers(world, people, random.chance(0.2) ? 20 : 0)
      : nextStory()(people[0] as Person);
    underWay.add(story);
    void story.then(() => {
      underWay.delete(story);
      for (const person of people) person.leave();
    });
  }

  return {
    client,
    newPerson,
    arrive,
    /** Lets up to `count` arrive, as far as the system keeps up, and then pauses. */
    async admit(count: number, pauseMs: number) {
      const hasRoom = () => client.unfinished() < MAX_OPEN_CALLS && inboxes.waiting() < MAX_UNREAD_MAILS;
      for (let arrived = 0; arrived < count && hasRoom(); arrived++) arrive();
      await sleep(pauseMs);
    },
    /** Those who still wait for a mail give up. */
    async finish() {
      inboxes.close();
      await Promise.all(underWay);
    },
  };
}
