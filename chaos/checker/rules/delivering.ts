import { type Evidence, personOf, type Story } from "../evidence.ts";
import type { Event } from "../rows.ts";
import {
  type Breach,
  contestOf,
  eventsOf,
  FINAL,
  isWithdrawn,
  MAX_COPIES,
  movesTo,
  rivalsOf,
} from "../rule.ts";

const ENDS_A_TRY = ["delivery.sent", "delivery.retried", "delivery.uncertain"];

const isAboutMailbox = ({ reason, detail }: Event) =>
  /^(mailbox_|recipient_refused)/.test(reason ?? "") || /^550 5\.1\.1 /.test(detail ?? "");

/** Whether something that really happened accounts for an attempt that the relay never took. */
function isExcused(story: Story, evidence: Evidence) {
  const { refused } = evidence;
  const { email } = story.verification;
  const [revocation] = movesTo(story, "revoked");
  if (revocation) return isWithdrawn(story, evidence, revocation);
  const failure = eventsOf(story, "delivery.failed").at(-1)?.reason;
  if (failure !== "outcome_unknown") return Boolean(failure) && refused.has(email);
  const uncertain = eventsOf(story, "delivery.uncertain").length;
  return uncertain >= (rivalsOf(story, evidence).at(-1) === story ? MAX_COPIES : 1);
}

export function* everyRequestEnds(evidence: Evidence): Iterable<Breach> {
  for (const story of evidence.stories) {
    const [row] = story.outbox;
    if (["queued", "sending"].includes(story.status) || row?.lease_owner) {
      yield { what: `it was left ${story.status}${row?.lease_owner ? ", under a lease" : ""}`, story };
    } else if (story.mails.length === 0 && !isExcused(story, evidence)) {
      yield { what: "it has no mail, and no true reason for that", story };
    }
    if (row?.sent_at && story.mails.length === 0)
      yield { what: "it is marked sent, and the relay has no mail", story };
    if (eventsOf(story, "delivery.retried").some(isAboutMailbox)) {
      yield { what: "a 550 about its mailbox was retried", story };
    }
    for (const { kind, before, after } of story.writes) {
      if (kind === "lease" && Boolean(before) === Boolean(after)) {
        yield { what: after ? "a live lease was taken over" : "a result was written without a lease", story };
      }
    }
    let claimed = false;
    for (const { type } of story.events) {
      if (ENDS_A_TRY.includes(type) && !claimed) yield { what: `${type} has no claim of its own`, story };
      if (type.startsWith("delivery.")) claimed = type === "delivery.claimed";
    }
  }
}

export function* duplicatesAreVisible({ stories, mailsOf }: Evidence): Iterable<Breach> {
  for (const story of stories) {
    const copies = story.mails.length;
    const uncertain = eventsOf(story, "delivery.uncertain").length;
    if (copies > uncertain + eventsOf(story, "delivery.sent").length) {
      yield { what: `the relay has ${copies} of its mail, which its history does not account for`, story };
    }
    if (eventsOf(story, "delivery.sent").length > 1) yield { what: "it was sent again after a 250", story };
    if (Math.max(copies, uncertain) > MAX_COPIES) yield { what: "it was repeated more than twice", story };
  }
  for (const copies of mailsOf.groups.values()) {
    // A copy may gain a link, once the budget for codes is spent.
    const differs = (["messageId", "token", "code"] as const).find(
      (part) => new Set(copies.flatMap((mail) => mail[part] ?? [])).size > 1,
    );
    if (differs)
      yield { what: `copies of a mail differ in ${differs}`, person: personOf(copies[0]?.to[0] ?? "") };
  }
}

export function* orderPerUser({ stories }: Evidence): Iterable<Breach> {
  for (const own of Map.groupBy(stories, contestOf).values()) {
    for (const [place, story] of own.entries()) {
      const withdrawnAt = Math.min(
        own[place + 1]?.born ?? Number.POSITIVE_INFINITY,
        story.moves.find((move) => FINAL.includes(move.after ?? ""))?.id ?? Number.POSITIVE_INFINITY,
      );
      const claims = story.writes.filter((write) => write.kind === "lease" && write.after);
      if (claims.some((claim) => claim.id > withdrawnAt))
        yield { what: "it was claimed after it was withdrawn", story };
      if (story.mails.length > claims.length) yield { what: "a mail left without a claim", story };
    }
    const leases = own.flatMap((story) => story.writes.filter((write) => write.kind === "lease"));
    const held = new Set<unknown>();
    for (const { attempt_id, after } of leases.sort((a, b) => a.id - b.id)) {
      if (after) held.add(attempt_id);
      else held.delete(attempt_id);
      if (held.size > 1) yield { what: "two of its user's mails were claimed at once", story: own[0] };
    }
  }
}

export function* timeIsFair({ stories }: Evidence): Iterable<Breach> {
  for (const story of stories) {
    for (const { expires_at, tx_began, after } of [...movesTo(story, "sending"), ...movesTo(story, "sent")]) {
      const lifetime = Date.parse(expires_at ?? "") - Date.parse(tx_began);
      if (!(lifetime >= story.verification.lifetime_seconds * 1000)) {
        yield { what: `it became ${after} with only ${lifetime} ms to live`, story };
      }
    }
    for (const { before, at, expires_at } of movesTo(story, "expired")) {
      if (before === "queued" || before === "sending") yield { what: `it expired while ${before}`, story };
      if (Date.parse(at) < Date.parse(expires_at ?? "")) yield { what: "it expired early", story };
    }
  }
}
