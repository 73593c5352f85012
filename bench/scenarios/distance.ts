import { untilKeysAreRechecked } from "../../lib/api-keys/keys.ts";
import { median, medianMs, printTable } from "../figures.ts";
import { callOnce, type HttpCall, hasStatus, load } from "../load.ts";
import { newPeople } from "../people.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";

const SIZE = 2000;
const ALONE = 9;

/** With the database as far away as in a cloud: in the same zone, and in another. */
export async function run(rig: Rig) {
  const rows: (string | number)[][] = [];
  for (const oneWayMs of [1, 5]) {
    const postproof = await startPostproof(rig, { oneWayMs });
    const { url, sink, post, network } = postproof;
    if (!network) return;

    async function measure(name: string, calls: HttpCall[], status: number) {
      const mails = sink.count() + (status === 202 ? calls.length : 0);
      const { perSecond } = await load(url, calls.slice(ALONE), hasStatus(status));
      await sink.untilCount(mails - (status === 202 ? ALONE : 0));
      const [times, trips]: [number[], number[]] = [[], []];
      for (const call of calls.slice(0, ALONE)) {
        // A call that is really alone finds its API key no longer remembered.
        await untilKeysAreRechecked();
        const timed = async () => times.push(await medianMs(1, () => callOnce(url, call)));
        trips.push((await network?.roundTripsOf(timed)) ?? Number.NaN);
      }
      await sink.untilCount(mails);
      rows.push([name, oneWayMs, median(times), median(trips), perSecond]);
    }

    const people = await postproof.mailedPeople(2 * SIZE);
    await measure("Request", await postproof.enrol(newPeople(SIZE)), 202);
    await measure(
      "Request without a key",
      newPeople(SIZE).map((person) => post("/verifications", { email: person.email }, person)),
      202,
    );
    await measure("Confirm by link", people.slice(0, SIZE).map(postproof.confirmCall), 200);
    await measure(
      "Confirm by code, with a key",
      people
        .slice(SIZE)
        .map((person) =>
          post("/verifications/confirm", { request_id: person.requestId, code: postproof.codeOf(person) }),
        ),
      200,
    );
    await Promise.all([postproof.web, ...postproof.workers].map((process) => process.stop()));
  }
  printTable(
    ["Call", "Database, ms each way", "Alone, median ms", "Alone, round trips", "Per second, 64 callers"],
    rows,
  );
}
