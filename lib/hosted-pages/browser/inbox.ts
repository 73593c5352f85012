// Keeps the waiting page true as its mail leaves and its link is used anywhere, and counts down to "send again".
import { QueryClient, QueryObserver } from "@tanstack/query-core";
import { countDown } from "./countdown.ts";
import { element } from "./element.ts";

// TanStack Query pauses while the tab is hidden or offline, and asks at once when that ends.
const POLL_MS = { pending: 2000, expired: 15_000 };
const ANSWER_TIMEOUT_MS = 10_000;

// What differs between "on its way", "delayed" and "sent".
const WORDS_ON_MAIL = ["title", "h1", "#mail", "#spam"];

type State = { status?: string; mail?: string };

const { requestId, wait, ...shown } = element("#resend").dataset;
const firstAddress = location.href;

/** States with the same layout differ only in their words. */
const layoutOf = ({ status, mail }: State) =>
  status === "pending" && mail === "undeliverable" ? mail : status;

async function get(url: string) {
  const response = await fetch(url, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
  if (!response.ok && response.status !== 404) throw new Error(`The server answered ${response.status}`);
  return response;
}

/** In place, since a reload would lose a code that is being typed. */
async function renewWords() {
  const fresh = new DOMParser().parseFromString(await (await get(firstAddress)).text(), "text/html");
  const state = element("#resend", fresh).dataset;
  if (layoutOf(state) !== layoutOf(shown)) return;
  for (const part of WORDS_ON_MAIL) element(part).replaceChildren(...element(part, fresh).childNodes);
  shown.mail = state.mail;
}

/** Gives the layout that the page should now have. */
async function follow() {
  const response = await get(`/api/v1/verifications/${requestId}`);
  const now: State = response.ok ? await response.json() : { status: "gone" };
  if (layoutOf(now) === "pending" && now.mail !== shown.mail) await renewWords();
  return layoutOf(now);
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
  queryFn: follow,
  initialData: layoutOf(shown),
  refetchOnMount: false,
  refetchInterval: shown.status === "pending" ? POLL_MS.pending : POLL_MS.expired,
  retry: false,
}).subscribe(({ data }) => {
  if (data === layoutOf(shown)) return;
  stopWatching();
  // The server knows what follows: the host app, or another page.
  location.replace(address);
});

// The second half of a double click would spend another of the few tries of a code.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
});

countDown(Number(wait));
