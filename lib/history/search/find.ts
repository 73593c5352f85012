import type { AppScope } from "../../base/caller.ts";
import { correlationIn } from "../../base/ids.ts";
import { ATTEMPT_STATUSES, type AttemptStatus } from "../../contract/states.ts";
import { a, v } from "../../db/aliases.ts";
import type { Transaction } from "../../db/database.ts";
import { bool, int, like, listOf, nullable, text } from "../../db/fields.ts";
import { statement } from "../../db/statement.ts";
import { ATTEMPT_SOURCES, type Source, type SourceKind, type Window } from "./sources.ts";
import type { Term, TermKind } from "./terms.ts";

/** A filter that no index serves looks at this many attempts, and hands back where it stopped. */
const MAX_EXAMINED = 1000;

/** The attempts that match any term and every filter. Without terms, all match. */
export type Query = {
  apps: AppScope;
  /** The installation has other apps too, whose attempts a list must pass over. */
  skipsApps?: boolean;
  terms?: Term[];
  status?: AttemptStatus;
  domain?: string;
  from?: string;
  until?: string;
  lastSeconds?: number;
  order: keyof typeof ORDERS;
  cursor?: string;
  size: number;
};

const ORDERS = {
  "oldest first": { direction: "asc", beyond: ">", start: "-infinity", sign: 1 },
  "newest first": { direction: "desc", beyond: "<", start: "infinity", sign: -1 },
} as const;

const takes = {
  apps: listOf(v.app),
  value: text(),
  count: int(),
  cursorPosition: nullable(text()),
  cursorId: nullable(a.id),
  from: nullable(text()),
  until: nullable(text()),
  lastSeconds: nullable(int()),
  status: nullable(a.status),
  domain: nullable(v.domain),
};

const isOfApps = (id: string, apps: string) => `(
  select (select v.app = any(${apps}) from postproof.verifications v where v.id = own.verification_id)
  from postproof.verification_attempts own where own.id = ${id})`;

/** Of a list's attempts, which have no bound, only the nearest are examined. A term's are never another app's. */
const isList = (kind: string) => kind.startsWith("status") || kind.startsWith("domain");

function candidatesOf(kind: string, source: Source, order: Query["order"]) {
  const { direction, beyond, start } = ORDERS[order];
  const gives = {
    id: like(a.id, "id"),
    // In microseconds since 1970, which a `Date` cannot hold.
    position: text("(extract(epoch from at) * 1e6)::bigint"),
    fits: bool("fits"),
  };
  return statement({ takes, gives }, (given, columns) => {
    const cursorTime = `timestamptz 'epoch' + ${given.cursorPosition}::bigint * interval '1 microsecond'`;
    const [lower, upper] = direction === "asc" ? [cursorTime, "null"] : ["null", cursorTime];
    const recent = `now() - ${given.lastSeconds} * interval '1 second'`;
    const earliest = `greatest(${lower}, ${given.from}::timestamptz, ${recent}, '-infinity')`;
    const latest = `least(${upper}, ${given.until}::timestamptz, 'infinity')`;
    const window: Window = {
      earliest,
      latest,
      holds: (at, id) => `${at} between ${earliest} and ${latest}
        and (${at}, ${id}) ${beyond} (coalesce(${cursorTime}, '${start}'), ${given.cursorId})
        ${isList(kind) ? "" : `and ${isOfApps(id, given.apps)}`}`,
      direction,
      count: `least(${given.count}, ${MAX_EXAMINED})`,
    };
    const isOfDomain = (domain: string) => `${domain} = (
      select (select v.domain from postproof.verifications v where v.id = own.verification_id)
      from postproof.verification_attempts own where own.id = nearest.id)`;
    return `select ${columns} from (
      select id, at, ${kind === "domain's resends" ? `${isOfDomain(given.value)} and` : ""}
        ${isList(kind) ? `${isOfApps("nearest.id", given.apps)} and` : ""} (coalesce(${given.status}, ${given.domain}) is null or (
        select (${given.status} is null or a.status = ${given.status}) and (${given.domain} is null or ${isOfDomain(given.domain)})
        from postproof.verification_attempts a where a.id = nearest.id)) as fits
      from (${source(given.value, window)}) nearest) candidates`;
  });
}

const CANDIDATES = Object.entries(ATTEMPT_SOURCES).flatMap(([kind, sources]) =>
  sources.map((source) => ({
    kind: kind as SourceKind,
    "oldest first": candidatesOf(kind, source, "oldest first"),
    "newest first": candidatesOf(kind, source, "newest first"),
  })),
);

/** What to look up in an index, and which filters are then left to check row by row. */
function planOf({ apps, terms, status, domain }: Query) {
  const lookups = terms?.flatMap(({ kind, value }): Term | Term[] =>
    kind === "correlation ID"
      ? apps.map((app) => ({ kind, value: correlationIn(app, value) }))
      : { kind, value },
  );
  if (lookups) return { lookups, status, domain };
  if (domain) return { lookups: [{ kind: "domain", value: domain }], status };
  const lists = (status ? [status] : ATTEMPT_STATUSES).map((value) => ({
    kind: value === "sending" ? "status under a lease" : "status",
    value,
  }));
  return { lookups: lists };
}

/**
 * One page of IDs: the one search behind the API, the console and `trace`. Give it a `db.transaction`. The ordinary
 * planner takes a burst that its statistics have not seen for a few rows, and then reads and sorts all of it.
 */
export async function findPage(tx: Transaction, query: Query) {
  const { apps, skipsApps, order, size, from, until, lastSeconds } = query;
  const { status, domain, ...plan } = planOf(query);
  // Within a time, a resend counts by its own time and not by its verification's.
  const lookups = plan.lookups.flatMap(({ kind, value }) =>
    kind === "domain" && (from || until || lastSeconds)
      ? ["domain's first mails", "domain's resends"].map((part) => ({ kind: part, as: kind, value }))
      : [{ kind, as: kind, value }],
  );
  const skipsDomains = lookups.length > plan.lookups.length;
  const count = status || domain || skipsApps || skipsDomains ? MAX_EXAMINED : size + 1;
  const [cursorPosition, cursorId] = query.cursor?.split("_") ?? [];
  const bounds = { apps, count, cursorPosition, cursorId, from, until, lastSeconds, status, domain };

  const lists = await Promise.all(
    lookups.flatMap(({ kind, as, value }) =>
      CANDIDATES.filter((source) => source.kind === kind).map(async (source) => {
        const rows = await tx.run(source[order], { ...bounds, value });
        return rows.map((row) => ({ ...row, kind: as }));
      }),
    ),
  );
  const fittingLast = lists.flat().sort((x, y) => Number(x.fits) - Number(y.fits));
  const examined = [...new Map(fittingLast.map((one) => [one.id, one])).values()]
    .sort((x, y) => ORDERS[order].sign * (Number(x.position) - Number(y.position) || (x.id < y.id ? -1 : 1)))
    .slice(0, count);
  const fitting = examined.filter((one) => one.fits);
  const page = fitting.slice(0, size);
  const last = fitting.length > size ? page.at(-1) : examined[count - 1];
  return {
    ids: page.map((one) => one.id),
    matched: query.terms ? [...new Set(page.map(({ kind }) => kind as TermKind))] : [],
    next_cursor: last ? `${last.position}_${last.id}` : null,
  };
}
