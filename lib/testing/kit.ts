import { randomBytes } from "node:crypto";
import {
  type Attempt,
  createClient,
  type MailOptions,
  type VerificationRequest,
} from "../../packages/client/src/index.ts";
import { type MailMatch, watchInbox } from "./any-mail.ts";
import { brokenAt, ChainError, formatTimeline } from "./chain-error.ts";
import { connection, type KitOptions } from "./connection.ts";
import { awaitDelivery, toMail } from "./delivery.ts";
import type { Fault, Outage } from "./faults.ts";
import { type Target, watchHistory } from "./history.ts";
import { openInbox } from "./inbox.ts";
import { eventsOf } from "./outbox-contract.ts";
import { poll } from "./poll.ts";
import { prefixOf } from "./stack-process.ts";

export type Kit = ReturnType<typeof createKit>;

const isAttempt = (subject: Target | Attempt): subject is Attempt =>
  typeof subject === "object" && "outbox" in subject;

/** The helpers for one test. Wherever a target is optional, it is the test's own address. */
export function createKit(options: KitOptions = {}) {
  const { domain = "example.test", timeoutMs = 15_000, since = new Date() } = options;
  const { need, control } = connection(options.env);
  const tag = randomBytes(8).toString("hex");
  const [email, userId, correlationId] = [`test-${tag}@${domain}`, `user-${tag}`, `test-${tag}`];
  const url = need("POSTPROOF_URL");
  const client = createClient({
    url,
    apiKey: need(`${prefixOf(options.app ?? "default")}POSTPROOF_API_KEY`),
    correlationId,
  });
  const inbox = openInbox(need("MAILPIT_URL"));
  const isOwn = (name: string) => name.toLowerCase().includes(tag);
  const history = watchHistory(client, isOwn, since, timeoutMs);
  const anyMail = watchInbox(inbox, timeoutMs);

  const queued = new Set<string>();
  const mailed = new Set<string>();
  const noticed = new Set<string>();
  const faulty = new Set<string>();
  let addresses = 0;
  let expectsRetries = false;
  const watch = { inbox, refresh: history.refresh, timeoutMs, expectsRetries: () => expectsRetries };

  /** The attempt itself, or the target's newest, whether or not the test has met it. */
  const newest = async (subject: Target | Attempt) =>
    isAttempt(subject) ? subject : (await history.waitFor(subject, (all) => all.at(-1))).attempt;

  function markMailed(attempts: Attempt[]) {
    for (const met of [queued, mailed]) for (const { id } of attempts) met.add(id);
  }

  async function clearFault(recipient = email) {
    await control("fault", { recipient });
    faulty.delete(recipient);
    expectsRetries = true;
  }

  return {
    url,
    email,
    userId,
    correlationId,
    /** Has the key, and sends this test's correlation ID. */
    client,
    inbox,

    /** Another address that no other test has. */
    newEmail: () => `test-${tag}-${++addresses}@${domain}`,

    /** Asks for a verification for the test's address and user. A `reverify` goes to the user's proven address. */
    request: (body: Partial<VerificationRequest> = {}, call?: MailOptions) =>
      client.request(
        { ...(body.purpose !== "reverify" && { email }), user_id: userId, ...body } as VerificationRequest,
        call,
      ),

    /** Gives the test's user a verified address, without any mail. */
    setUser: (address = email, id: string | number = userId) => client.setUser(id, { email: address }),

    /** Waits for the oldest attempt that the test has not met, and asserts the outbox contract on it. */
    async expectQueued(target: Target = email) {
      const { attempt } = await history.waitFor(target, (all) => all.find(({ id }) => !queued.has(id)));
      queued.add(attempt.id);
      return attempt;
    },

    /** Waits for this attempt's mail, or for the target's newest, unless it has given that before. */
    async waitForMail(subject: Target | Attempt = email) {
      const { attempt: wanted, older } = isAttempt(subject)
        ? { attempt: subject, older: [] }
        : await history.waitFor(subject, (all) => all.slice(-1).find(({ id }) => !mailed.has(id)));
      markMailed([...older, wanted]);
      const { attempt, mails } = await awaitDelivery(wanted, watch);
      return toMail(anyMail.markGiven(mails[0]), attempt);
    },

    /** Waits for the oldest notice of a change that the test has not had. It goes to the former address. */
    async waitForNotice(target: Target = email) {
      const { attempt: wanted } = await history.waitFor(target, (all) =>
        all.find(({ id, purpose }) => purpose === "notice" && !noticed.has(id)),
      );
      noticed.add(wanted.id);
      markMailed([wanted]);
      const { attempt, mails } = await awaitDelivery(wanted, watch);
      return { ...anyMail.markGiven(mails[0]), attempt };
    },

    /** Waits for mail of any sender, such as the app's own, and gives the oldest match that the test has not had. */
    waitForAnyMail: (match: MailMatch = "", recipient = email) =>
      anyMail.waitFor(match, recipient, isOwn(recipient) ? undefined : since, () => faulty.size > 0),

    /** Asserts that there is no attempt beyond those that the test has met, and gives the new refusals. */
    async expectNoMailQueued(target: Target = email) {
      const found = await history.read(target);
      const extra = found.attempts.filter(({ id }) => !queued.has(id)).length;
      if (extra > 0) throw new ChainError("unexpected-mail", `Expected no new mail; ${extra} queued.`, found);
      return history.takeRefusals(found);
    },

    /** Waits until delivery is over, and asserts that the target's attempts put one mail in the inbox. */
    async expectExactlyOneMail(subject: Target | Attempt = email) {
      const wanted = await newest(subject);
      const all = isAttempt(subject) ? [subject] : (await history.read(subject)).attempts;
      const { attempt, mails } = await awaitDelivery(wanted, watch, true);
      const others = all.filter(({ id }) => id !== wanted.id);
      const count =
        mails.length + (await Promise.all(others.map((other) => inbox.mailsOf(other)))).flat().length;
      if (count > 1)
        throw brokenAt("unexpected-mail", `Expected one mail; ${count} arrived.`, ...others, attempt);
      markMailed(all);
      return toMail(anyMail.markGiven(mails[0]), attempt);
    },

    /** Waits until the attempt, or the target's newest, has such an event, and gives it as it then stands. */
    async waitForEvent(type: Attempt["events"][number]["type"], subject: Target | Attempt = email) {
      const wanted = await newest(subject);
      return poll(timeoutMs, async (last) => {
        const attempt = await history.refresh(wanted);
        if (eventsOf(attempt, type).length > 0) return attempt;
        if (last) throw brokenAt("no-event", `No ${type} event came within ${timeoutMs} ms.`, attempt);
      });
    },

    /** Makes the local relay misbehave for one recipient, until `clearFault` or the end of the test. */
    async setFault(fault: Fault, recipient = email) {
      await control("fault", { recipient, fault });
      faulty.add(recipient);
      expectsRetries ||= fault.times !== undefined;
    },
    clearFault,

    /** Makes the local relay fail all mail, until it is called with nothing. For a stack of the test's own. */
    async setOutage(outage?: Outage) {
      await control("outage", { outage });
      expectsRetries ||= !outage;
    },

    /** Stops the worker once its mail in hand has left, so that new mail stays queued. For a stack of the test's own. */
    stopWorker: () => control("worker", { running: false }),
    startWorker: () => control("worker", { running: true }),

    /** Waits until the mail has been sent, then ends the lifetime of its link and code. */
    async expire(subject: Target | Attempt = email) {
      const { attempt } = await awaitDelivery(await newest(subject), watch, true);
      await control("expire", { attempt_id: attempt.id });
    },

    /** Adds a member of staff, and gives what signs them in to the console. */
    async addStaff(role: "viewer" | "support" | "admin" = "viewer") {
      const person = {
        email: `${role}-${randomBytes(4).toString("hex")}@staff.test`,
        password: randomBytes(12).toString("hex"),
      };
      await control("staff", { ...person, role });
      return person;
    },

    /** The redacted story of all that this test has touched. */
    timeline: async () =>
      formatTimeline(
        await history.everything([email, { user_id: userId }, { correlation_id: correlationId }]),
      ),

    /** Clears the test's faults. The Playwright fixture calls it. */
    async dispose() {
      await Promise.all([...faulty].map((recipient) => clearFault(recipient)));
    },
  };
}
