import { randomBytes } from "node:crypto";
import pWaitFor from "p-wait-for";
import { freePort } from "../../cli/local/ports.ts";
import { listen } from "../../lib/http/listen.ts";
import { printTable } from "../figures.ts";
import { load } from "../load.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { medianRounds } from "../round.ts";

const SIZE = 4000;

const settingsFor = (port: number) => ({
  POSTPROOF_WEBHOOK_URL: `http://127.0.0.1:${port}/`,
  POSTPROOF_WEBHOOK_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
});

/** How fast one worker delivers webhooks that wait, and what an endpoint that is down costs the mail. */
export async function run(rig: Rig) {
  const ids = new Set<unknown>();
  const times: number[] = [];
  const endpoint = rig.hold(
    await listen("127.0.0.1", 0, (request, response) => {
      ids.add(request.headers["webhook-id"]);
      times.push(performance.now());
      request.resume().on("end", () => response.writeHead(204).end());
    }),
  );
  const postproof = await startPostproof(rig, { settings: settingsFor(endpoint.port) });
  const people = await postproof.mailedPeople(2 * SIZE);
  await postproof.workers[0]?.stop();
  await load(postproof.url, people.map(postproof.confirmCall), postproof.isConfirmed);
  const worker = await postproof.addWorker();
  await pWaitFor(() => ids.size === people.length, { timeout: 60_000 });
  // The first half warms the new worker up.
  const seconds = ((times.at(-1) ?? 0) - (times[SIZE] ?? 0)) / 1000;
  await Promise.all([worker.stop(), postproof.web.stop()]);

  const contenders = [
    await startPostproof(rig),
    await startPostproof(rig, { settings: settingsFor(await freePort()) }),
  ];
  const [without, dead] = await medianRounds(contenders, SIZE);
  printTable(
    ["Measure", "Per second"],
    [
      ["Webhooks delivered by one worker", SIZE / seconds],
      ["Mails requested and sent, without webhooks", without?.mails ?? Number.NaN],
      ["The same, with 4,000 to 12,000 webhooks for a dead endpoint", dead?.mails ?? Number.NaN],
    ],
  );
}
