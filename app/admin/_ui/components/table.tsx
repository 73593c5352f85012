"use client";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";

type Props<Row> = {
  label: string;
  rows: Row[];
  keyOf(row: Row): string | number;
  columns: Record<string, (row: Row) => ReactNode>;
  /** Columns after the first hold counts. */
  counts?: boolean;
  empty?: string;
};

/** On a narrow screen each row becomes a block of labelled lines; a table of counts stays a table. */
export function Table<Row>({ label, rows, keyOf, columns, counts, empty }: Props<Row>) {
  if (rows.length === 0) return <p className="empty">{empty}</p>;
  return (
    <table aria-label={label} className={counts ? "counts" : "stacks"}>
      <thead>
        <tr>
          {Object.keys(columns).map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {Object.entries(columns).map(([name, cell]) => (
              <td key={name} data-label={name}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

// It keeps the URL short. From further back than this, Newer ends on the first page.
const MAX_REMEMBERED_PAGES = 20;

/** Keyset paging goes only forward, so the URL holds the way back: one `after` for each page. */
export function usePaging() {
  const cursors = useSearchParams().getAll("after");
  function go(trail: string[]) {
    const url = new URL(location.href);
    url.searchParams.delete("after");
    for (const cursor of trail.slice(-MAX_REMEMBERED_PAGES)) url.searchParams.append("after", cursor);
    history.pushState(null, "", url);
  }
  const buttons = (next: string | null) =>
    (next || cursors.length > 0) && (
      <nav className="row paging" aria-label="Pages">
        <button type="button" disabled={cursors.length === 0} onClick={() => go(cursors.slice(0, -1))}>
          Newer
        </button>
        <button type="button" disabled={!next} onClick={() => next && go([...cursors, next])}>
          Older
        </button>
      </nav>
    );
  return { cursor: cursors.at(-1), buttons };
}
