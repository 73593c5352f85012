import { addStaff } from "../lib/admin/staff/staff.ts";
import { openDatabase } from "../lib/db/database.ts";
import { hashedIs } from "../lib/db/schema/columns.ts";
import { NEEDS_CORRELATION_INDEX } from "../lib/db/schema/verifications.ts";
import { figure, median, medianMs, printTable, range } from "./figures.ts";
import type { Postproof } from "./postproof.ts";

const [WARM_UP, TIMES] = [10, 41];

async function signIn({ url, environment }: Postproof) {
  const person = { email: "bench@staff.test", password: "only the benchmark's" };
  const db = openDatabase(environment.DATABASE_URL);
  await addStaff(db, { ...person, actor: "bench", role: "viewer" }).finally(db.close);
  const send = (path: string, body?: object, cookie = "") =>
    fetch(`${url}/admin/api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { origin: url, cookie },
      body: JSON.stringify(body),
    });
  const cookie = (await send("auth/sign-in/email", person)).headers.get("set-cookie")?.split(";")[0];

  /** `holds` is text that shows that the answer is not empty. */
  return async (path: string, body?: object, holds = '"masked_email"') => {
    const text = await (await send(path, body, cookie)).text();
    if (!text.includes(holds))
      throw new Error(`${path} ${JSON.stringify(body)} answered ${text.slice(0, 200)}`);
  };
}

type Seeded = Record<"id" | "n" | "request_id" | "outbox_id" | "email" | "at", string>;

/** An installation with `count` seeded attempts. */
export type Stored = { postproof: Postproof; count: number };

/** Its reads. Each number picks another attempt, from anywhere in the table. */
async function prepare({ postproof, count }: Stored) {
  const call = await signIn(postproof);
  // A busy week: every kind of count in every minute.
  await postproof.sql(`insert into postproof.tallies (minute, name, label, count)
    select date_trunc('minute', now()) - back * interval '1 minute', name, label, 10
    from generate_series(0, 7 * 1440) back, (values ('attempt.created', ''), ('outbox.committed', ''),
      ('delivery.claimed', ''), ('delivery.sent', ''), ('delivery.failed', 'mailbox_unknown'), ('link.opened', ''),
      ('token.consumed', 'link'), ('seconds_to_send', '0.25'), ('seconds_to_confirm', '60')) kinds(name, label)
    on conflict do nothing`);
  const picks = await postproof.sql<Seeded>(
    `select a.id, n, a.request_id, o.id as outbox_id, v.email, (extract(epoch from a.created_at) * 1e6)::bigint as at
     from generate_series(2000, ${count}, ${Math.floor((count - 2000) / (WARM_UP + TIMES))}) n
     join postproof.verification_attempts a on ${hashedIs("a.correlation_id", "('seed-' || n)")} and ${NEEDS_CORRELATION_INDEX}
     join postproof.verifications v on v.id = a.verification_id join postproof.email_outbox o on o.aggregate_id = a.id`,
  );
  const search = (input: object) => call("search", input);
  const reads: Record<string, (pick: Seeded) => Promise<void>> = {
    "Search: correlation ID or user ID": ({ n }) => search({ q: `seed-${n}` }),
    "Search: request ID": ({ request_id }) => search({ q: request_id }),
    "Search: attempt ID": ({ id }) => search({ q: id }),
    "Search: Message-ID": ({ outbox_id }) => search({ q: `<${outbox_id}@acme.example>` }),
    "Search: provider's message ID": ({ n }) => search({ q: `provider-${n}` }),
    "Search: address": ({ email }) => search({ q: email }),
    "Search: domain": ({ email }) => search({ q: email.split("@")[1] }),
    "Search: nothing found": ({ n }) => call("search", { q: `unknown-${n}` }, '"rows":[]'),
    List: () => search({}),
    "List: a deep page": ({ at, id }) => search({ cursor: `${at}_${id}` }),
    "List: one status": () => search({ status: "failed" }),
    "List: a status that a domain never has": () =>
      call("search", { status: "failed", domain: "host2.example.test" }, '"rows":[]'),
    "Attempt page": ({ id }) => call(`story?attempt_id=${id}`),
    Overview: () => call("overview?range=7d", undefined, '"failed"'),
    "Abuse view": () => call("abuse?range=7d", undefined, '"calls"'),
  };
  return {
    names: Object.keys(reads),
    read: (name: string, number: number) => reads[name]?.(picks[number] as Seeded),
  };
}

/** The console's reads over HTTP, session check and audit row included, in a small database and a large one. */
export async function compareConsoleReads(fewer: Stored, more: Stored) {
  const [small, large] = [await prepare(fewer), await prepare(more)];
  const rows: (string | number)[][] = [];
  for (const name of small.names) {
    const times: [number[], number[]] = [[], []];
    // The two take turns, so that whatever else the machine does slows both alike. The first turns only warm them.
    for (const number of range(WARM_UP + TIMES)) {
      times[0].push(await medianMs(1, () => small.read(name, number)));
      times[1].push(await medianMs(1, () => large.read(name, number)));
    }
    const [before, after] = [median(times[0].slice(WARM_UP)), median(times[1].slice(WARM_UP))];
    rows.push([name, before, after, after / before]);
  }
  printTable(["Median ms", ...[fewer, more].map(({ count }) => `${figure(count)} attempts`), "Ratio"], rows);
}
