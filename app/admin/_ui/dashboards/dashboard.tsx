import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { call } from "../api.ts";
import { AppChoice } from "../components/app-choice.tsx";
import { Heading, To } from "../components/basics.tsx";
import { Loaded } from "../components/states.tsx";

const RANGES = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };
const REFRESH_MS = 10_000;

/** A page of figures over a range of time, which the URL holds. */
export function Dashboard<Data>({
  title,
  path,
  children,
}: {
  title: string;
  path: string;
  children(data: Data): ReactNode;
}) {
  const parameters = useSearchParams();
  const view = { range: parameters.get("range") ?? "24h", app: parameters.get("app") || undefined };
  function change(name: keyof typeof view, value: string) {
    const given = Object.entries({ ...view, [name]: value }).flatMap(([one, text]) =>
      text ? [[one, text]] : [],
    );
    history.replaceState(null, "", `?${new URLSearchParams(given)}`);
  }
  const query = useQuery({
    queryKey: [path, view],
    queryFn: () => call<Data>("GET", path, view),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Heading title={title}>
        <AppChoice value={view.app ?? ""} onChange={({ target }) => change("app", target.value)} />
        {Object.entries(RANGES).map(([value, name]) => (
          <button
            key={value}
            type="button"
            aria-pressed={value === view.range}
            onClick={() => change("range", value)}
          >
            {name}
          </button>
        ))}
      </Heading>
      <Loaded query={query}>{children}</Loaded>
    </>
  );
}

/** A link to what a figure counts, in the same app. */
export function ToSearch({ q, children }: { q: string; children: ReactNode }) {
  const app = useSearchParams().get("app");
  return <To href={`/admin?${new URLSearchParams({ q, ...(app && { app }) })}`}>{children}</To>;
}
