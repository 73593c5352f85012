import type { AppScope } from "../../base/caller.ts";
import { mayBePrivate } from "../../base/pasted-secrets.ts";
import type { Transaction } from "../../db/database.ts";
import type { Routing } from "../installation.ts";
import { findUsers } from "../users.ts";
import { findPage } from "./find.ts";
import { findRefusals } from "./refusals.ts";
import { type Term, type TermKind, termsOf } from "./terms.ts";

// A label such as "Reference:" is recognised by its colon, so this works in any language. The colon in 09:30 marks none.
const FIRST_LABEL = /^[^:：]{1,40}[:：](.+)$/s;
const LABELLED_WORD = /(?<!\d)[:：][\s\p{Cf}]*(?=([\w.:-]+))/gu;
// Eight characters or more, with a digit. A shorter number in a ticket is seldom an ID, but could match some user's.
const ID_LIKE_WORD = /(?=[\w.-]*\d)\w[\w.-]{6,}\w/g;
const MAX_WORDS = 8;

/** The ways to read a ticket's text, the most literal first: whole, behind its label, and word by word. */
function readingsOf(typed: string, apps: AppScope, secrets?: readonly string[]): Term[][] {
  const termsIn = (texts: (string | null | undefined)[], ...kinds: TermKind[]) =>
    texts
      .slice(0, MAX_WORDS)
      .flatMap((text) => (text ? termsOf(text, apps, secrets) : []))
      .filter(({ kind }) => kinds.length === 0 || kinds.includes(kind));
  const url = URL.parse(typed.trim());
  const inConsoleUrl = url?.pathname === "/admin" ? url.searchParams.get("q") : undefined;
  const labelled = [...typed.matchAll(LABELLED_WORD)].map(([, word]) => word);
  const addresses = typed.split(/\s+/).filter((word) => word.includes("@"));
  return [
    termsIn([typed]),
    termsIn([inConsoleUrl ?? FIRST_LABEL.exec(typed)?.[1]]),
    // The end of a mail holds the reference, and before it the support desk's own address.
    termsIn(labelled.reverse(), "correlation ID"),
    termsIn(addresses, "address"),
    termsIn(typed.match(ID_LIKE_WORD) ?? [], "correlation ID", "attempt ID", "verification ID", "user ID"),
  ].filter((terms) => terms.length > 0);
}

export type Identified = {
  terms: Term[];
  kind?: TermKind;
  /** A search that finds the same, and is safe in a URL and in the audit log. */
  share?: string;
  /** Only where no mail matches. */
  users?: Awaited<ReturnType<typeof findUsers>>;
};

/** What the text stands for: the first reading that finds anything, whatever the filters and the page. */
export async function identify(
  tx: Transaction,
  settings: Routing,
  apps: AppScope,
  typed: string,
): Promise<Identified> {
  for (const terms of readingsOf(typed, apps, settings.POSTPROOF_SECRET)) {
    const { ids, matched } = await findPage(tx, { apps, terms, order: "newest first", size: 1 });
    const [[id], [kind]] = [ids, matched];
    if (id && kind) return { terms, kind, share: await shareOf(tx, apps, kind, id, terms) };
    const withoutMail = await identifyWithoutMail(tx, settings, apps, terms);
    if (withoutMail) return withoutMail;
  }
  return { terms: [] };
}

async function identifyWithoutMail(tx: Transaction, settings: Routing, apps: AppScope, terms: Term[]) {
  const users = await findUsers(tx, apps, terms);
  if (users[0]) return { terms, users, share: `user-row:${users[0].row}` };
  for (const { kind, value } of terms) {
    const [refusal] = await findRefusals(tx, settings, apps, [{ kind, value }], 1);
    const share = kind === "domain" ? value : refusal?.correlation_id;
    if (refusal && share) return { terms, kind, share: mayBePrivate(share) ? undefined : share };
  }
  return undefined;
}

async function shareOf(tx: Transaction, apps: AppScope, kind: TermKind, id: string, terms: Term[]) {
  if (kind === "address" || kind === "same address") return `address:${id}`;
  if (kind === "user ID" || kind === "user's row" || kind === "same user") return `user:${id}`;
  if (kind === "request ID" || kind === "verification ID" || kind === "same verification")
    return `verification:${id}`;
  if (kind !== "domain" && kind !== "correlation ID") return id;
  // The text may hold a secret among its words, so only a word that finds a record is shared.
  for (const term of terms.filter((one) => one.kind === kind && !mayBePrivate(one.value))) {
    const { ids } = await findPage(tx, { apps, terms: [term], order: "newest first", size: 1 });
    if (ids.length > 0) return term.value;
  }
  return id;
}
