import { useSearchParams } from "next/navigation";
import { useEffect } from "react";
import { isPlainDomain, mayBePrivate } from "../../../../lib/base/pasted-secrets.ts";
import type { SearchInput } from "../../../../lib/contract/console.ts";

const FILTERS = ["status", "domain", "app", "last", "from", "until"] as const;

// Typed text may be anything, so it stays here, until the page is reloaded. The URL first holds only a name for it
// (`private`), and then the search that the server says finds the same (`q`).
const typedTexts = new Map<string, string>();

function hold(typed: string) {
  const name = String(Date.now());
  typedTexts.set(`private=${name}`, typed);
  return name;
}

/** The present URL with these parameters changed. */
function urlWith(changes: Record<string, string | undefined>, url = new URL(location.href)) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}

export type Search = ReturnType<typeof useSearch>;

/** The search and its filters, which the URL holds. */
export function useSearch() {
  const parameters = useSearchParams();
  const [shared, held, domain] = [parameters.get("q"), parameters.get("private"), parameters.get("domain")];
  const input: SearchInput = {
    ...Object.fromEntries(FILTERS.map((name) => [name, parameters.get(name) || undefined])),
    q: shared ? (typedTexts.get(`q=${shared}`) ?? shared) : typedTexts.get(`private=${held}`),
  };
  // For a URL that was put together by hand.
  useEffect(() => {
    if (shared && mayBePrivate(shared))
      history.replaceState(null, "", urlWith({ q: "", private: hold(shared) }));
    if (domain && !isPlainDomain(domain)) history.replaceState(null, "", urlWith({ domain: "" }));
  }, [shared, domain]);

  return {
    input,
    isFiltered: FILTERS.some((name) => input[name]),
    /** The URL names a search that this page never saw, or has forgotten. */
    isLost: Boolean(held) && !input.q,
    /** The link that can be pasted into a ticket. */
    linkTo: (share: string) => urlWith({ private: "", q: share }).href,
    /** Makes the URL one that can be reloaded and shared. */
    settle(share: string) {
      if (!held || !input.q || new URLSearchParams(location.search).get("private") !== held) return;
      typedTexts.set(`q=${share}`, input.q);
      history.replaceState(null, "", urlWith({ private: "", q: share }));
    },
    go({ q, ...filters }: SearchInput) {
      const text = shared && q === input.q ? { q: shared } : { private: q?.trim() && hold(q) };
      history.pushState(null, "", urlWith({ ...text, ...filters }, new URL("/admin", location.href)));
    },
  };
}
