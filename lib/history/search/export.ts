import { stringify } from "csv-stringify/sync";
import type { AppScope } from "../../base/caller.ts";
import type { SearchInput } from "../../contract/console.ts";
import type { Installation } from "../installation.ts";
import { type Row, search } from "./search.ts";

const PAGE_SIZE = 250;
const MAX_EXPORTED_ROWS = 10_000;
// With a filter that few attempts pass, this ends the export before the rows do.
const MAX_PAGES = 100;
const MAX_EXPORTED_REFUSALS = 1000;

const COLUMNS = [
  "created_at",
  "masked_email",
  "status",
  "reason",
  { key: "diagnosis.title", header: "diagnosis" },
  "tries",
  "attempt_number",
  "correlation_id",
  { key: "id", header: "attempt_id" },
  "request_id",
  "provider_message_id",
  "expires_at",
  "app",
  "purpose",
];

/** The rows of a search as CSV. `complete` is false where older rows may be missing. */
export async function exportCsv(installation: Installation, apps: AppScope, input: SearchInput) {
  const first = await search(installation, apps, input, PAGE_SIZE, MAX_EXPORTED_REFUSALS);
  const rows: Row[] = [...first.rows];
  let cursor = first.next_cursor;
  for (let pages = 1; cursor && rows.length < MAX_EXPORTED_ROWS && pages < MAX_PAGES; pages++) {
    const page = await search(installation, apps, { ...input, cursor }, PAGE_SIZE);
    rows.push(...page.rows);
    cursor = page.next_cursor;
  }
  const refused = first.refusals.map(
    ({ at, reason, detail, masked_email, diagnosis, correlation_id, app }) => ({
      created_at: at,
      status: "turned away",
      reason: detail ? `${reason}: ${detail}` : reason,
      masked_email,
      diagnosis,
      correlation_id,
      app,
    }),
  );
  const all = [...rows, ...refused].sort((x, y) => y.created_at.localeCompare(x.created_at));
  // Excel needs the byte-order mark to read UTF-8. Quotes keep a semicolon from starting a cell where it is the separator.
  const csv = stringify(all.slice(0, MAX_EXPORTED_ROWS), {
    columns: COLUMNS,
    header: true,
    bom: true,
    quoted_string: true,
    escape_formulas: true,
    record_delimiter: "windows",
  });
  const complete = !cursor && all.length <= MAX_EXPORTED_ROWS && refused.length < MAX_EXPORTED_REFUSALS;
  return { csv, complete, count: Math.min(all.length, MAX_EXPORTED_ROWS), share: first.share };
}
