import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { call } from "../api.ts";
import { Heading } from "../kit/bits.tsx";
import { Loaded } from "../kit/states.tsx";

const RANGES = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };
const REFRESH_MS = 10_000;

/** A page of figures over a range of time, which the URL holds. */
export function Watched<Data>({
  title,
  path,
  children,
}: {
  title: string;
  path: string;
  children(data: Data): ReactNode;
}) {
  const range = useSearchParams().get("range") ?? "24h";
  const query = useQuery({
    queryKey: [path, range],
    queryFn: () => call<Data>("GET", path, { range }),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Heading title={title}>
        {Object.entries(RANGES).map(([value, name]) => (
          <button
            key={value}
            type="button"
            aria-pressed={value === range}
            onClick={() => history.replaceState(null, "", `?range=${value}`)}
          >
            {name}
          </button>
        ))}
      </Heading>
      <Loaded query={query}>{children}</Loaded>
    </>
  );
}

export const OfYourApps = ({ children }: { children: ReactNode }) => (
  <>
    <p className="muted">This is about your apps. The other figures sum all apps, and need access to all.</p>
    <div className="grid">{children}</div>
  </>
);
