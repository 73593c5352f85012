import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import {
  type Call,
  type Entry,
  FILES,
  type Mail,
  type Observation,
  type Setup,
  type Webhook,
} from "./history.ts";
import type { Attempt, Budget, Event, OutboxRow, Suppression, User, Verification, Write } from "./rows.ts";

/** All that is known of one attempt. */
export type Story = Attempt & {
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

export const linesOf = (folder: string, file: string) =>
  createInterface({ input: createReadStream(join(folder, file), { highWaterMark: 1 << 20 }) });

/** Like `Map.groupBy`, with an empty list for a key that has nothing. */
export function index<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) {
  const groups = Map.groupBy(items, keyOf);
  return Object.assign((key: Key) => groups.get(key) ?? [], { groups });
}

export const personOf = (email: string) => Number(/\d+/.exec(email)?.[0]);

async function readHistory(folder: string) {
  const entries: Entry[] = [];
  for await (const line of linesOf(folder, FILES.history)) entries.push(JSON.parse(line));
  const ofKind = index(entries, (entry) => entry.is);
  return <Is extends Observation["is"]>(is: Is) => ofKind(is) as Entry<Extract<Observation, { is: Is }>>[];
}

async function readTables(folder: string) {
  const tables = new Map<string, unknown[]>();
  for await (const line of linesOf(folder, FILES.dump)) {
    const { table, tx, row } = JSON.parse(line);
    if (!tables.has(table)) tables.set(table, []);
    row.tx ??= tx;
    tables.get(table)?.push(row);
  }
  return <Row>(table: string) => (tables.get(table) ?? []) as Row[];
}

const byId = (a: { id: number }, b: { id: number }) => a.id - b.id;

export async function readEvidence(folder: string) {
  const [seen, rowsOf] = await Promise.all([readHistory(folder), readTables(folder)]);
  const calls: Entry<Call>[] = seen("call");
  const mails = seen("mail");
  const webhooks: Entry<Webhook>[] = seen("webhook");
  const verifications = new Map(rowsOf<Verification>("postproof.verifications").map((row) => [row.id, row]));
  const writes = rowsOf<Write>("witness.writes").sort(byId);
  const writesOf = index(writes, (row) => row.attempt_id);
  const eventsOf = index(rowsOf<Event>("postproof.events").sort(byId), (row) => row.attempt_id);
  const outboxOf = index(rowsOf<OutboxRow>("postproof.email_outbox"), (row) => row.aggregate_id);
  const mailsOf = index(mails, (mail) => mail.attemptId);

  const stories = rowsOf<Attempt>("postproof.verification_attempts")
    .map((attempt): Story => {
      const own = writesOf(attempt.id);
      return Object.assign(attempt, {
        verification: verifications.get(attempt.verification_id) as Verification,
        outbox: outboxOf(attempt.id),
        events: eventsOf(attempt.id),
        writes: own,
        moves: own.filter((write) => write.kind === "move"),
        born: own.find((write) => write.kind === "attempt")?.id ?? 0,
        mails: mailsOf(attempt.id),
      });
    })
    .sort((a, b) => a.born - b.born);

  const byRequestId = new Map(stories.map((story) => [story.request_id, story]));
  const byToken = new Map(stories.flatMap((story) => story.mails.map((mail) => [mail.token, story])));
  const erased = new Set(calls.filter((call) => call.operation === "erase").map((call) => call.person));

  return {
    folder,
    seen,
    setup: seen("setup")[0] as Setup,
    calls,
    mails,
    webhooks,
    writes,
    stories,
    verifications,
    users: new Map(rowsOf<User>("postproof.users").map((row) => [row.id, row])),
    budgets: rowsOf<Budget>("postproof.budgets"),
    suppressions: rowsOf<Suppression>("postproof.suppressions"),
    /** Addresses whose mailbox does not exist. */
    refused: new Set(seen("refused").map(({ email }) => email)),
    /** Persons whose rows may rightly be gone. */
    erased,
    byRequestId,
    mailsOf,
    storiesOfUser: index(stories, (story) => story.user_id),
    storiesOfVerification: index(stories, (story) => story.verification_id),
    callsOf: index(calls, (call) => call.person),
    /** The attempt whose request ID or token a call presents. */
    targetOf: (call: Call) => (call.token ? byToken.get(call.token) : byRequestId.get(call.requestId ?? "")),
  };
}
