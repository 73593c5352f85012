import { hash } from "node:crypto";
import { linesOf } from "./files.ts";
import {
  type Call,
  type Entry,
  FILES,
  type Mail,
  type Observation,
  type Setup,
  type Webhook,
} from "./history.ts";
import {
  type Attempt,
  type Event,
  type OutboxRow,
  readTables,
  type Verification,
  type Write,
} from "./rows.ts";

/** All that is known of one attempt. */
export type Story = Attempt & {
  person: number;
  verification: Verification;
  outbox: OutboxRow[];
  events: Event[];
  writes: Write[];
  /** Its changes of status. */
  moves: Write[];
  /** Its place in the order of writes. */
  born: number;
  mails: Entry<Mail>[];
};

export type Evidence = Awaited<ReturnType<typeof readEvidence>>;

/** Like `Map.groupBy`, with an empty list for a key that has nothing. */
export function index<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) {
  const groups = Map.groupBy(items, keyOf);
  return Object.assign((key: Key) => groups.get(key) ?? [], { groups });
}

export const personOf = (email: string) => Number(/\d+/.exec(email)?.[0]);

/** An address as the witness notes it. */
export const fingerprintOf = (email: string) => hash("md5", email);

async function readHistory(folder: string) {
  const entries: Entry[] = [];
  for await (const line of linesOf(folder, FILES.history)) entries.push(JSON.parse(line));
  const ofKind = index(entries, (entry) => entry.is);
  return <Is extends Observation["is"]>(is: Is) => ofKind(is) as Entry<Extract<Observation, { is: Is }>>[];
}

/** Whether a call with an address or user offers this attempt's code, for a purpose under which it counts. */
function offersCodeOf({ verification, mails }: Story, { code, email, purpose }: Call) {
  const counts = purpose ? verification.purpose === purpose : verification.purpose !== "reverify";
  const isAddressed = !email || email === verification.email;
  return counts && isAddressed && mails.some((mail) => code && mail.code === code);
}

export async function readEvidence(folder: string) {
  const [seen, tables] = await Promise.all([readHistory(folder), readTables(folder)]);
  const calls: Entry<Call>[] = seen("call");
  const mails = seen("mail");
  const webhooks: Entry<Webhook>[] = seen("webhook");
  const { writes } = tables;
  const verifications = new Map(tables.verifications.map((row) => [row.id, row]));
  const writesOfKind = index(writes, (row) => row.kind);
  const writesOf = index(writes, (row) => row.attempt_id);
  const eventsOf = index(tables.events, (row) => row.attempt_id);
  const outboxOf = index(tables.outbox, (row) => row.aggregate_id);
  const mailsOf = index(mails, (mail) => mail.attemptId);

  const stories = tables.attempts
    .map((attempt): Story => {
      const own = writesOf(attempt.id);
      const verification = verifications.get(attempt.verification_id) as Verification;
      return Object.assign(attempt, {
        person: personOf(verification.email),
        verification,
        outbox: outboxOf(attempt.id),
        events: eventsOf(attempt.id),
        writes: own,
        moves: own.filter((write) => write.kind === "move"),
        born: own.find((write) => write.kind === "attempt")?.id ?? 0,
        mails: mailsOf(attempt.id),
      });
    })
    .sort((a, b) => a.born - b.born);

  const storiesOfUser = index(stories, (story) => story.user_id);
  const storiesOfPerson = index(stories, (story) => story.person);
  const byRequestId = new Map(stories.map((story) => [story.request_id, story]));
  const byToken = new Map(stories.flatMap((story) => story.mails.map((mail) => [mail.token, story])));
  const closingsOf = index(writesOfKind("closing"), (row) => row.verification_id);
  const erased = new Set(
    calls.filter((call) => call.operation === "erase").map(({ app, person }) => `${app} ${person}`),
  );

  const successes = tables.verifications.flatMap((verification) =>
    closingsOf(verification.id)
      .filter(({ after }) => after === "verified")
      .map((closing) => ({
        verification,
        closing,
        /** The attempt whose link or code did it. */
        spent: storiesOfUser(verification.user_id).find(({ moves }) =>
          moves.some(({ after, tx }) => after === "confirmed" && tx === closing.tx),
        ),
      })),
  );

  function namedBy(call: Call) {
    if (call.token) return byToken.get(call.token);
    if (call.requestId) return byRequestId.get(call.requestId);
    const offered = storiesOfPerson(call.person).filter((story) => offersCodeOf(story, call));
    return offered.find(({ verification }) => verification.app === call.app) ?? offered[0];
  }
  const isForeign = (call: Call) => !call.ip && (namedBy(call)?.verification.app ?? call.app) !== call.app;
  const targetOf = (call: Call) => (isForeign(call) ? undefined : namedBy(call));

  return {
    folder,
    seen,
    setup: seen("setup")[0] as Setup,
    calls,
    mails,
    webhooks,
    writes,
    stories,
    successes,
    verifications,
    users: new Map(tables.users.map((row) => [row.id, row])),
    budgets: tables.budgets,
    suppressions: tables.suppressions,
    /** Addresses whose mailbox does not exist. */
    refused: new Set(seen("refused").map(({ email }) => email)),
    erasedUsers: erased.size,
    /** Whether the person's rows in this app may rightly be gone. */
    isErased: (app: string, person: number) => erased.has(`${app} ${person}`),
    byRequestId,
    mailsOf,
    storiesOfUser,
    storiesOfVerification: index(stories, (story) => story.verification_id),
    /** A person has the same user ID and addresses in both apps. These two give those of both. */
    storiesOfPerson,
    callsOf: index(calls, (call) => call.person),
    callsAbout: index(calls, (call) => targetOf(call)?.verification),
    closingOf: ({ id }: Verification): Write | undefined => closingsOf(id)[0],
    /** Each write to a user's row, with the proven address before and after it. */
    addressWritesOf: index(writesOfKind("address"), (row) => row.user_id),
    /** The attempt whose token, request ID or else code a call presents, in whichever app. */
    namedBy,
    /** Whether that attempt is of another app than the call's key. */
    isForeign,
    /** That attempt, where the call may reach it. */
    targetOf,
  };
}
