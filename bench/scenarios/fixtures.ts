import { createTransport } from "nodemailer";
import { startInbox } from "../../cli/local/inbox/start.ts";
import { startRelay } from "../../cli/local/relay.ts";
import { createKit, startPostproof } from "../../lib/testing/index.ts";
import { median, percentile, printTable, range } from "../figures.ts";
import type { Rig } from "../rig.ts";

const UNRELATED_MAILS = 10_000;
const ROUND_TRIPS = 500;
const PARALLEL = 8;

async function inParallel(count: number, work: (index: number) => Promise<unknown>) {
  const indexes = range(count).values();
  const lane = async () => {
    for (const index of indexes) await work(index);
  };
  await Promise.all(range(PARALLEL).map(lane));
}

/** Tests that share one crowded inbox. A wait that fails, or a mail that is another test's, ends the run. */
export async function run(rig: Rig) {
  const inbox = rig.hold(await startInbox());
  const smtp = createTransport({ url: inbox.smtpUrl, pool: true, maxMessages: Infinity, ignoreTLS: true });
  rig.hold({ stop: () => smtp.close() });
  await inParallel(UNRELATED_MAILS, (index) =>
    smtp.sendMail({
      from: "news@example.test",
      to: `other-${index}@example.test`,
      subject: "News",
      text: "Hello",
    }),
  );

  // By address: the time that the inbox took to store the mail and to answer the look-ups.
  const inboxMs = new Map<string, number>();
  async function clocked<Result>(email: string, work: () => Promise<Result>) {
    const startedAt = performance.now();
    const result = await work();
    inboxMs.set(email, (inboxMs.get(email) ?? 0) + performance.now() - startedAt);
    return result;
  }
  const relay = rig.hold(
    await startRelay(({ from, to, raw }) =>
      clocked(to.join(), () => smtp.sendMail({ envelope: { from, to }, raw })),
    ),
  );
  const { env } = rig.hold(
    await startPostproof({ settings: { SMTP_URL: relay.url, MAILPIT_URL: inbox.url } }),
  );

  const trips: { wait: number; inInbox: number }[] = [];
  await inParallel(ROUND_TRIPS, async () => {
    const kit = createKit({ env });
    const { mailsOf } = kit.inbox;
    kit.inbox.mailsOf = (...query) => clocked(kit.email, () => mailsOf(...query));
    await kit.request();
    const acceptedAt = performance.now();
    const mail = await kit.waitForMail(await kit.expectQueued());
    trips.push({ wait: performance.now() - acceptedAt, inInbox: inboxMs.get(kit.email) ?? 0 });
    const proven = await kit.client.confirm({ token: mail.token });
    if (mail.to.join() !== kit.email || proven.email !== kit.email) {
      throw new Error(`The test of ${kit.email} was given the mail of ${proven.email}.`);
    }
  });

  const row = (name: string, values: number[]) => [name, median(values), percentile(values, 99)];
  console.log(`${trips.length} round trips, each with its own mail, on ${inbox.name}.\n`);
  printTable(
    ["Milliseconds", "Median", "p99"],
    [
      row(
        "From the 202 to the mail in the test's hands",
        trips.map(({ wait }) => wait),
      ),
      row(
        "Of that, in the inbox",
        trips.map(({ inInbox }) => inInbox),
      ),
      row(
        "Beyond the inbox",
        trips.map(({ wait, inInbox }) => wait - inInbox),
      ),
    ],
  );
}
