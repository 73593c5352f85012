import { setTimeout as sleep } from "node:timers/promises";
import type { Load } from "../load/load.ts";
import { percentile } from "../run.ts";
import { memoryDuring, type Trial, timedRequest } from "./figure.ts";

// One machine cannot send ten times what it can serve, so the database's network is narrowed until it can.
const BYTES_PER_SECOND = 500_000;
const CALLERS = 64;
const CAPACITY_SECONDS = 10;
const OVERLOAD_SECONDS = 40;
// The first calls of a flood cannot be told from a burst, and are all taken.
const ONSET_SECONDS = 10;

async function measureCapacity(load: Load) {
  const [before, until] = [load.client.accepted(), performance.now() + CAPACITY_SECONDS * 1000];
  const caller = async () => {
    while (performance.now() < until) await timedRequest(load);
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  return (load.client.accepted() - before) / CAPACITY_SECONDS;
}

/** Calls on schedule, whether or not earlier calls have their answers. */
async function flood(load: Load, rate: number) {
  const start = performance.now();
  const calls = [];
  while (calls.length < rate * OVERLOAD_SECONDS) {
    await sleep(5);
    const due = Math.min(rate * OVERLOAD_SECONDS, (rate * (performance.now() - start)) / 1000);
    while (calls.length < due) calls.push(timedRequest(load));
  }
  const answers = await Promise.all(calls);
  return { answers, steady: answers.filter(({ began }) => began > start + ONSET_SECONDS * 1000) };
}

export const overload: Trial = async (rig, load) => {
  rig.network.narrow(BYTES_PER_SECOND);
  const capacity = await measureCapacity(load);
  const flooding = flood(load, 10 * capacity);
  const memory = await memoryDuring(rig, flooding);
  const { answers, steady } = await flooding;
  rig.network.narrow(0);

  const timesOf = (status: number) =>
    steady.filter((one) => one.status === status).map((one) => one.milliseconds);
  const peakOfQuarter = (quarter: number) =>
    Math.max(...memory.slice(((quarter - 1) * memory.length) / 4, (quarter * memory.length) / 4));
  const served = timesOf(202).length / (OVERLOAD_SECONDS - ONSET_SECONDS);
  const improper = answers.filter(
    ({ status, retryAfter }) => status !== 202 && !(status === 503 && retryAfter),
  );
  return [
    { what: "Overload: requests a second that it can serve", value: capacity },
    { what: "…offered", value: steady.length / (OVERLOAD_SECONDS - ONSET_SECONDS) },
    { what: "…accepted", value: served },
    { what: "…share of its capacity lost, %", value: Math.max(0, 100 - (100 * served) / capacity), most: 50 },
    { what: "…answers other than 202, or 503 with Retry-After", value: improper.length, most: 0 },
    { what: "…median time to a 503, ms", value: percentile(timesOf(503), 0.5), most: 100 },
    { what: "…99th percentile to a 202, ms", value: percentile(timesOf(202), 0.99), most: 5000 },
    { what: "…peak memory in the second quarter, MB", value: peakOfQuarter(2) },
    { what: "…and in the last, MB", value: peakOfQuarter(4), most: 1.2 * peakOfQuarter(2) },
  ];
};
