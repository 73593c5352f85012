import { medianMs, printTable, range } from "../figures.ts";
import { callOnce, type HttpCall, hasStatus, load } from "../load.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { seedAttempts } from "../seed.ts";

const ALONE = 200;
const TOGETHER = 2000;

/** Erasure in a small database and in a large one. */
export async function run(rig: Rig) {
  const postproof = await startPostproof(rig);
  const headers = { authorization: `Bearer ${postproof.apiKey}` };
  const erase = (number: number): HttpCall => ({
    method: "DELETE",
    path: `/api/v1/users/seed-${number}`,
    headers,
  });
  const countUsers = async () =>
    (await postproof.sql<{ count: number }>("select count(*)::int from postproof.users"))[0]?.count ?? 0;

  const rows: number[][] = [];
  for (const [from, to] of [
    [1, 5000],
    [5001, 200_000],
  ] as const) {
    await seedAttempts(postproof, from, to);
    const before = await countUsers();
    const calls = range(TOGETHER).map((index) => erase(from + index));
    const { perSecond } = await load(postproof.url, calls, hasStatus(200));
    const alone = await medianMs(ALONE, (index) => callOnce(postproof.url, erase(to - index)));
    if (before - (await countUsers()) !== TOGETHER + ALONE) throw new Error("not every user was erased");
    rows.push([before, alone, perSecond]);
  }
  printTable(["Users stored", "One erasure, median ms", "Erasures per second"], rows);
}
