import { useSearchParams } from "next/navigation";
import { useEffect } from "react";
import type { SearchInput } from "../../../../lib/contract/console.ts";

const FILTERS = ["status", "domain", "last", "from", "until"] as const;

// An address, a request ID, a link or a token.
const MAY_BE_PRIVATE = /[@＠﹫/]|%40|req_|[0-9a-f]{40}/i;

// Such searches live here, until the page is reloaded. The URL holds only a name for each, so that Back works.
const privateSearches = new Map<string, string>();

function urlOf({ q, ...filters }: SearchInput) {
  const parameters = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  if (q && MAY_BE_PRIVATE.test(q)) {
    const name = String(Date.now());
    privateSearches.set(name, q);
    parameters.set("private", name);
  } else if (q?.trim()) parameters.set("q", q.trim());
  return parameters.size > 0 ? `/admin?${parameters}` : "/admin";
}

/** The search and its filters, which the URL holds. */
export function useSearch() {
  const parameters = useSearchParams();
  const inUrl = parameters.get("q");
  const input: SearchInput = {
    ...Object.fromEntries(FILTERS.map((name) => [name, parameters.get(name) || undefined])),
    q: inUrl || privateSearches.get(parameters.get("private") ?? ""),
  };
  useEffect(() => {
    if (inUrl && MAY_BE_PRIVATE.test(inUrl)) history.replaceState(null, "", urlOf(input));
  });
  return {
    input,
    isFiltered: FILTERS.some((name) => input[name]),
    /** The link that can be pasted into a ticket. */
    linkTo: (q: string) => location.origin + urlOf({ ...input, q }),
    go: (next: SearchInput) => history.pushState(null, "", urlOf(next)),
  };
}
