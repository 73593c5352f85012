// Moves the waiting page on when the link is used anywhere, and counts down to "send again".
import { QueryClient, QueryObserver } from "@tanstack/query-core";
import { countDown } from "./countdown.ts";
import { element } from "./element.ts";

// TanStack Query pauses while the tab is hidden or offline, and asks at once when that ends.
const POLL_MS = { pending: 2000, expired: 15_000 };
const ANSWER_TIMEOUT_MS = 10_000;

const { requestId, status: shown, wait } = element("#resend").dataset;

async function readStatus(): Promise<string> {
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  const response = await fetch(`/api/v1/verifications/${requestId}`, { signal });
  if (response.status === 404) return "gone";
  if (!response.ok) throw new Error(`The status call answered ${response.status}`);
  return (await response.json()).status;
}

// A reload then neither announces the resend again nor posts a form again.
const address = new URL(location.href);
address.searchParams.delete("resent");
address.hash = "";
history.replaceState(null, "", address);

const client = new QueryClient();
client.mount();
const stopWatching = new QueryObserver(client, {
  queryKey: ["status", requestId],
  queryFn: readStatus,
  initialData: shown,
  refetchOnMount: false,
  refetchInterval: shown === "pending" ? POLL_MS.pending : POLL_MS.expired,
  retry: false,
}).subscribe(({ data }) => {
  if (data === shown) return;
  stopWatching();
  // The server knows what follows: the host app, or another page.
  location.replace(address);
});

// The second half of a double click would spend another of the few tries of a code.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
});

countDown(Number(wait));
