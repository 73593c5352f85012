import type { AppScope } from "../../base/caller.ts";
import { OperatorError } from "../../base/operator-error.ts";
import { parseDuration } from "../../config/limits.ts";
import type { SearchInput } from "../../contract/console.ts";
import type { Installation } from "../installation.ts";
import { readAttempts } from "../read-attempts.ts";
import { type AttemptView, readRefusalViews, viewOf } from "../views.ts";
import { findPage } from "./find.ts";
import { type Identified, identify } from "./identify.ts";
import type { Refusal } from "./refusals.ts";
import { parseDomain } from "./terms.ts";

const PAGE_SIZE = 50;

export type Row = Omit<AttemptView, "events" | "outbox"> & { tries: number };
export type Found = Awaited<ReturnType<typeof search>>;

/** A page of redacted attempts, newest first, and with the first page the calls that were turned away. */
export async function search(
  { db, settings }: Installation,
  scope: AppScope,
  { q, last, app, ...filters }: SearchInput,
  size = PAGE_SIZE,
  refusalCount?: number,
) {
  const apps = narrowScope(scope, app);
  const domain = filters.domain && parseDomain(filters.domain);
  if (filters.domain && !domain)
    throw new OperatorError("The domain filter takes a name such as example.com.");
  const lastSeconds = last && parseDuration(last);
  return db.transaction(async (tx) => {
    const found: Partial<Identified> = q?.trim() ? await identify(tx, settings, scope, q) : {};
    const { terms } = found;
    const refusedBy = terms ?? (domain ? [{ kind: "domain" as const, value: domain }] : []);
    const { from, until, status, cursor } = filters;
    const [{ ids, matched, next_cursor }, refusals] = await Promise.all([
      findPage(tx, {
        ...filters,
        apps,
        skipsApps: apps.length < settings.apps.size,
        terms,
        domain,
        lastSeconds,
        order: "newest first",
        size,
      }),
      status || cursor
        ? []
        : readRefusalViews(tx, settings, apps, refusedBy, refusalCount, { domain, from, until, lastSeconds }),
    ]);
    const entries = new Map(
      (await readAttempts(tx, settings, apps, ids)).map((entry) => [entry.id, viewOf(entry)]),
    );
    const rows = ids
      .flatMap((id) => entries.get(id) ?? [])
      .map(({ events, outbox, ...attempt }): Row => ({ ...attempt, tries: outbox.tries }));
    const isAboutOnePerson = terms !== undefined && found.kind !== "domain" && !cursor;
    return {
      rows,
      refusals,
      users: found.users?.filter((user) => apps.includes(user.app)) ?? [],
      matched,
      share: found.share ?? null,
      next_cursor,
      is_about_one_person: isAboutOnePerson,
      refusal_leads: isAboutOnePerson && refusalLeads(refusals[0], rows[0]),
    };
  });
}

/** Whether to show the latest refusal first: it still holds and is newer than any mail, or there is no mail. */
const refusalLeads = (refusal?: Refusal, newest?: Row) =>
  refusal !== undefined &&
  !refusal.is_overtaken &&
  (!newest || (!refusal.has_reopened && refusal.at > newest.created_at));

/** The one app that a filter names, or all. */
export function narrowScope(scope: AppScope, app: string | undefined): AppScope {
  if (app && !scope.includes(app))
    throw new OperatorError(`The app filter takes one of ${scope.join(", ")}.`);
  return app ? [app] : scope;
}
