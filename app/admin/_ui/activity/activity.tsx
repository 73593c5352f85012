"use client";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { SearchInput } from "../../../../lib/contract/console.ts";
import { call } from "../api.ts";
import { Heading } from "../components/basics.tsx";
import { Failure, Notice } from "../components/states.tsx";
import { Acting } from "../story/acting.tsx";
import { Results } from "./results.tsx";
import { type Apply, SearchForm } from "./search-form.tsx";
import { useSearch } from "./use-search.ts";

async function download(input: SearchInput) {
  const { csv, complete } = await call<{ csv: string; complete: boolean }>("POST", "export", input);
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "postproof-attempts.csv" }).click();
  URL.revokeObjectURL(href);
  return complete;
}

export function Activity() {
  const search = useSearch();
  const [live, setLive] = useState(true);
  const exporting = useMutation({ mutationFn: download });
  const apply = useRef<Apply>(null);
  function exportTyped() {
    const input = apply.current?.();
    if (input) exporting.mutate(input);
  }
  return (
    <>
      <Heading title="Activity">
        <label className="toggle">
          <input type="checkbox" checked={live} onChange={(event) => setLive(event.target.checked)} /> Live
        </label>
        <button type="button" disabled={exporting.isPending || search.isLost} onClick={exportTyped}>
          {exporting.isPending ? "Exporting…" : "Export CSV"}
        </button>
      </Heading>
      <SearchForm ref={apply} input={search.input} go={search.go} />
      <Failure error={exporting.error} />
      {exporting.data === false && (
        <p className="alert warning" role="status">
          The file holds only the newest rows. For older ones, filter by time and export again.
        </p>
      )}
      {search.isLost ? (
        <Notice title="Type the search again">
          What you type is kept out of the URL. A search can be reloaded or shared only once it has found
          something.
        </Notice>
      ) : (
        <Acting key={JSON.stringify(search.input)}>
          <Results search={search} live={live} />
        </Acting>
      )}
    </>
  );
}
