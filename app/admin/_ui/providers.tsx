"use client";
import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { CallError, WHY_SIGNED_OUT } from "./api.ts";

/** When access has ended, a reload clears what was read, and the server shows sign-in or enrolment in this page's place. */
function followAccess(error: Error, client: QueryClient) {
  const code = error instanceof CallError ? error.code : "";
  if (code === "signed_out" || code === "step_expired") {
    sessionStorage.setItem(WHY_SIGNED_OUT, error.message);
    location.reload();
  }
  if (code === "second_factor_required") location.reload();
  if (code === "forbidden") client.invalidateQueries({ queryKey: ["me"] });
}

function createClient() {
  const onError = (error: Error) => followAccess(error, client);
  const client: QueryClient = new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      queries: { retry: false, networkMode: "always" },
      mutations: { networkMode: "always" },
    },
  });
  return client;
}

/** Views render in the browser alone: they depend on its clock, its time zone and the search in its URL. */
export function Providers({ children }: { children: ReactNode }) {
  const [client, setClient] = useState<QueryClient>();
  useEffect(() => setClient(createClient()), []);
  return client ? <QueryClientProvider client={client}>{children}</QueryClientProvider> : null;
}
