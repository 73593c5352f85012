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

/** An SQL condition: the verification `v` of the attempt with this ID meets `condition`. */
const verificationMeets = (id: string, condition: string) => `(
  select (select ${condition} from postproof.verifications v where v.id = own.verification_id)
  from postproof.verification_attempts own where own.id = ${id})`;

/** Declares the statement that gives a source's attempts nearest the cursor, and says of each whether it `fits` the filters. */
function candidatesOf({ select, isList, filter }: Source, order: Query["order"]) {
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
    const isOfApps = `v.app = any(${given.apps})`;
    const window: Window = {
      earliest,
      latest,
      holds: (at, id) => `${at} between ${earliest} and ${latest}
        and (${at}, ${id}) ${beyond} (coalesce(${cursorTime}, '${start}'), ${given.cursorId})
        ${isList ? "" : `and ${verificationMeets(id, isOfApps)}`}`,
      direction,
      count: `least(${given.count}, ${MAX_EXAMINED})`,
    };
    const checks = [
      filter && verificationMeets("nearest.id", filter(given.value)),
      isList && verificationMeets("nearest.id", isOfApps),
      `(${given.status} is null or ${given.status} = (
        select a.status from postproof.verification_attempts a where a.id = nearest.id))`,
      `(${given.domain} is null or ${verificationMeets("nearest.id", `v.domain = ${given.domain}`)})`,
    ];
    return `select ${columns} from (
      select id, at, ${checks.filter(Boolean).join(" and ")} as fits
      from (${select(given.value, window)}) nearest) candidates`;
  });
}

const SOURCES = Object.entries(ATTEMPT_SOURCES).flatMap(([kind, sources]) =>
  sources.map((source) => ({
    ...source,
    kind,
    "oldest first": candidatesOf(source, "oldest first"),
    "newest first": candidatesOf(source, "newest first"),
  })),
);

type Plan = Pick<Query, "status" | "domain"> & { wanted: { kind: SourceKind; value: string }[] };

/** What to look up in an index, and which filters are then left to check row by row. */
function planOf({ apps, terms, status, domain }: Query): Plan {
  if (terms) {
    const wanted = terms.flatMap(({ kind, value }): Term | Term[] =>
      kind === "correlation ID"
        ? apps.map((app) => ({ kind, value: correlationIn(app, value) }))
        : { kind, value },
    );
    return { wanted, status, domain };
  }
  if (domain) return { wanted: [{ kind: "domain", value: domain }], status };
  return { wanted: (status ? [status] : ATTEMPT_STATUSES).map((value) => ({ kind: "status", value })) };
}

/**
 * One page of IDs: the one search behind the API, the console and `trace`. Give it a `db.transaction`, which allows
 * only index scans. After a burst that its statistics have missed, the ordinary planner would read and sort all of it.
 */
export async function findPage(tx: Transaction, query: Query) {
  const { apps, skipsApps, order, size, from, until, lastSeconds } = query;
  const { wanted, status, domain } = planOf(query);
  const hasTimeFilter = Boolean(from || until || lastSeconds);
  const lookups = wanted.flatMap(({ kind, value }) =>
    SOURCES.filter(
      (source) => source.kind === kind && (source.serves?.({ value, hasTimeFilter }) ?? true),
    ).map((source) => ({ source, kind, value })),
  );
  const skipsRows = status || domain || skipsApps || lookups.some(({ source }) => source.filter);
  const count = skipsRows ? MAX_EXAMINED : size + 1;
  const [cursorPosition, cursorId] = query.cursor?.split("_") ?? [];
  const bounds = { apps, count, cursorPosition, cursorId, from, until, lastSeconds, status, domain };

  const lists = await Promise.all(
    lookups.map(async ({ source, kind, value }) => {
      const rows = await tx.run(source[order], { ...bounds, value });
      return rows.map((row) => ({ ...row, kind }));
    }),
  );
  // Two look-ups can give the same attempt. The map keeps the last, so it fits if it does in either.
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
