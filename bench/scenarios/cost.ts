import { printTable } from "../figures.ts";
import { load } from "../load.ts";
import { newPeople } from "../people.ts";
import { startPostproof } from "../postproof.ts";
import { cpuMsOf } from "../processes.ts";
import type { Rig } from "../rig.ts";

const SIZE = 8000;

/** Where the processor's time goes: each step alone, by process. */
export async function run(rig: Rig) {
  const postproof = await startPostproof(rig);
  const { url, sink, web, workers, sql } = postproof;
  const [worker = web] = workers;

  async function spent() {
    const backends = await sql<{ pid: number }>(
      "select pid from pg_stat_activity where backend_type <> 'autovacuum worker'",
    );
    const database = backends.reduce((sum, { pid }) => sum + cpuMsOf(pid), 0);
    return [web.cpuMs(), worker.cpuMs(), database, cpuMsOf(process.pid)];
  }
  async function step(name: string, work: () => Promise<unknown>) {
    const before = await spent();
    await work();
    const costs = (await spent()).map((after, index) => ((after - (before[index] ?? 0)) * 1000) / SIZE);
    return [name, ...costs, costs.reduce((sum, cost) => sum + cost)];
  }
  async function cycle() {
    const [people, before] = [newPeople(SIZE), sink.count()];
    const requests = await postproof.enrol(people);
    process.kill(worker.pid, "SIGSTOP");
    const requesting = await step("Request", () => load(url, requests, postproof.isAccepted));
    process.kill(worker.pid, "SIGCONT");
    const mailing = await step("Mail", () => sink.untilCount(before + SIZE));
    const confirmations = people.map(postproof.confirmCall);
    return [
      requesting,
      mailing,
      await step("Confirm", () => load(url, confirmations, postproof.isConfirmed)),
    ];
  }

  await cycle();
  printTable(
    ["Processor time of one, µs", "Web", "Worker", "PostgreSQL", "Load tool and sink", "All"],
    await cycle(),
  );
}
