"use client";
import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { CallError } from "./api.ts";

/** The server then shows the sign-in form in this page's place, and nothing that was read stays in memory. */
function reloadIfSignedOut(error: Error) {
  if (error instanceof CallError && error.code === "signed_out") location.reload();
}

const createClient = () =>
  new QueryClient({
    queryCache: new QueryCache({ onError: reloadIfSignedOut }),
    mutationCache: new MutationCache({ onError: reloadIfSignedOut }),
    defaultOptions: {
      queries: { retry: false, networkMode: "always" },
      mutations: { networkMode: "always" },
    },
  });

/** Views render in the browser alone: they depend on its clock, its time zone and the search in its URL. */
export function Providers({ children }: { children: ReactNode }) {
  const [client, setClient] = useState<QueryClient>();
  useEffect(() => setClient(createClient()), []);
  return client ? <QueryClientProvider client={client}>{children}</QueryClientProvider> : null;
}
