import { setTimeout as sleep } from "node:timers/promises";
import { median } from "./figures.ts";
import { callOnce, type HttpCall, load } from "./load.ts";
import { newPeople, type Person } from "./people.ts";
import type { Sink } from "./sink.ts";

/** A service under measure. */
export type Contender = {
  url: string;
  sink: Sink;
  /** Does, outside the clock, whatever must come before these people's requests, and gives the requests. */
  enrol(people: Person[]): Promise<HttpCall[]>;
  isAccepted(status: number, body: string): boolean;
  confirmCall(person: Person): HttpCall;
  isConfirmed(status: number, body: string): boolean;
};

export type Round = Awaited<ReturnType<typeof runRound>>;

/** Requests, then the rest of their mail, then their confirmations. A full cycle counts all three. */
export async function runRound(contender: Contender, size: number) {
  const { url, sink } = contender;
  const people = newPeople(size);
  const before = sink.count();
  const requests = await load(url, await contender.enrol(people), contender.isAccepted);
  await sink.untilCount(before + size);
  const lastMailAt = people.reduce((last, { email }) => Math.max(last, sink.mails.get(email)?.at ?? 0), 0);
  const mailedSeconds = Math.max(requests.seconds, (lastMailAt - requests.startedAt) / 1000);
  const confirmations = await load(url, people.map(contender.confirmCall), contender.isConfirmed);
  sink.mails.clear();
  return {
    requests: requests.perSecond,
    requestP99: requests.p99,
    mails: size / mailedSeconds,
    confirmations: confirmations.perSecond,
    cycles: size / (mailedSeconds + confirmations.seconds),
  };
}

/** After a warm-up, the contenders take turns, so that a slow minute of the machine costs them alike. */
export async function medianRounds(contenders: Contender[], size: number, rounds = 3): Promise<Round[]> {
  const results = contenders.map((): Round[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const result = await runRound(contender, size);
      if (round > 0) results[index]?.push(result);
    }
  }
  return results.map((all) => {
    const names = Object.keys(all[0] ?? {}) as (keyof Round)[];
    return Object.fromEntries(names.map((name) => [name, median(all.map((round) => round[name]))])) as Round;
  });
}

/** One request at a time: the median time until SMTP has the mail, from the call and from its answer. */
export async function timeToSmtp({ url, sink, enrol }: Contender) {
  const people = newPeople(200);
  const [fromCall, fromAnswer]: [number[], number[]] = [[], []];
  for (const [index, call] of (await enrol(people)).entries()) {
    // The pause lets the service fall idle.
    await sleep(20);
    const [before, calledAt] = [sink.count(), performance.now()];
    await callOnce(url, call);
    const answeredAt = performance.now();
    await sink.untilCount(before + 1);
    const arrivedAt = sink.mails.get(people[index]?.email ?? "")?.at ?? Number.NaN;
    fromCall.push(arrivedAt - calledAt);
    fromAnswer.push(arrivedAt - answeredAt);
  }
  return { fromCall: median(fromCall), fromAnswer: median(fromAnswer) };
}
