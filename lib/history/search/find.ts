import { OperatorError } from "../../base/operator-error.ts";
import { parseDuration } from "../../config/limits.ts";
import type { SearchInput } from "../../contract/console.ts";
import { ATTEMPT_STATUSES } from "../../contract/states.ts";
import type { Transaction } from "../../db/database.ts";
import { SOURCES, withParameter } from "./sources.ts";
import { parseDomain, type Term, type TermKind } from "./terms.ts";

/** A filter that no index serves looks at this many attempts, and hands back where it stopped. */
const MAX_EXAMINED = 1000;

type Candidate = { id: string; position: string; kind: TermKind | "status"; fits: boolean };

const LAST_ID = "ffffffff-ffff-ffff-ffff-ffffffffffff";
const CURSOR_TIME = "coalesce(timestamptz 'epoch' + $1::bigint * interval '1 microsecond', 'infinity')";

/** The newest candidates of one source, by the database's clock. `with ties` keeps the order the index's own. */
const newestOf = (source: string, count: number) =>
  `select id, at from (${source}) found
   where at <= least(${CURSOR_TIME}, $3::timestamptz) and (at, id) < (${CURSOR_TIME}, $2::uuid)
     and at >= greatest($4::timestamptz, now() - $5::int * interval '1 second', '-infinity')
   order by at desc fetch first ${count} rows with ties`;

const FITS = `(select ($7::text is null or a.status = $7) and ($8::text is null or $8 = (
    select v.domain from postproof.verifications v where v.id = a.verification_id))
  from postproof.verification_attempts a where a.id = newest.id)`;

/** One page of the attempts that match any term and every filter, newest first. Without terms, of all. */
export async function findPage(tx: Transaction, terms: Term[] | undefined, input: SearchInput, size: number) {
  const { status } = input;
  const domain = input.domain && parseDomain(input.domain);
  if (input.domain && !domain) throw new OperatorError("The domain filter takes a name such as example.com.");

  const sources =
    terms ??
    (domain
      ? [{ kind: "domain" as const, value: domain }]
      : (status ? [status] : ATTEMPT_STATUSES).map((value) => ({ kind: "status" as const, value })));
  const sifts = Boolean(terms ? status || domain : status && domain);
  const count = sifts ? MAX_EXAMINED : size + 1;
  const [position, id = LAST_ID] = input.cursor?.split("_") ?? [];
  const bounds = [position, id, input.until, input.from, input.last && parseDuration(input.last)];

  const lists = await Promise.all(
    sources.flatMap(({ kind, value }) =>
      SOURCES[kind].attempts.map(async (source) => {
        const rows = await tx.query<Omit<Candidate, "kind">>(
          `select id, (extract(epoch from at) * 1e6)::bigint as position, ${sifts ? FITS : "true"} as fits
           from (${newestOf(withParameter(source, 6), count)}) newest`,
          [...bounds, value, ...(sifts ? [status, domain] : [])],
        );
        return rows.map((row): Candidate => ({ ...row, kind }));
      }),
    ),
  );
  const examined = [...new Map(lists.flat().map((one) => [one.id, one])).values()]
    .sort((a, b) => Number(b.position) - Number(a.position) || (a.id < b.id ? 1 : -1))
    .slice(0, count);
  const fitting = examined.filter((one) => one.fits);
  const page = fitting.slice(0, size);
  const last = fitting.length > size ? page.at(-1) : examined[count - 1];
  return {
    ids: page.map((one) => one.id),
    matched: [...new Set(page.flatMap(({ kind }) => (terms && kind !== "status" ? [kind] : [])))],
    next_cursor: last ? `${last.position}_${last.id}` : null,
  };
}
