import type { RuleName } from "../checker/check.ts";

/** One wrong line. It replaces the single match of `find`, in a build of its own and never in the sources. */
export type Patch = {
  file: string;
  find: RegExp;
  replace: string;
  breaks: RuleName;
  /** It shows only when something else goes wrong too. The others take the load alone, which is quicker. */
  needsFaults?: true;
};

export const PLANTED: Record<string, Patch> = {
  "outbox-outside-transaction": {
    file: "lib/deliveries/enqueue.ts",
    find: /tx\.write(?=\(INSERT,)/,
    replace: "((...statement) => tx.afterCommit(() => services.db.run(...statement).catch(() => {})))",
    breaks: "All or nothing",
  },
  "unconditional-confirm": {
    file: "lib/verifications/attempts-of-users.ts",
    find: /a\.status in \(\$\{USABLE_STATUSES\}\) and a\.expires_at > clock_timestamp\(\)/,
    replace: "true",
    breaks: "One success",
  },
  "confirm-ignores-expiry": {
    file: "lib/verifications/attempts-of-users.ts",
    find: /expires_at > clock_timestamp\(\)/,
    replace: "expires_at is not null",
    breaks: "One success",
  },
  "lease-without-owner-check": {
    file: "lib/deliveries/record-outcome.ts",
    find: /and o\.lease_owner = ended\.owner/,
    replace: "",
    breaks: "Every request ends",
    needsFaults: true,
  },
  "uncertain-send-unrecorded": {
    file: "lib/providers/outcome.ts",
    find: /kind: "uncertain", reason: "no_reply"/,
    replace: 'kind: "retry", reason: "connection_lost"',
    breaks: "Duplicates are visible",
    needsFaults: true,
  },
  "refusal-of-us-fails-mail": {
    file: "lib/providers/outcome.ts",
    find: /default:\s+return \{ kind: "retry", reason: cause \}/,
    replace: 'default: return { kind: "failed", reason: "mailbox_unknown" }',
    breaks: "Good mail arrives",
    needsFaults: true,
  },
  "old-address-not-replaced": {
    file: "lib/verifications/overtake.ts",
    find: /attempt\.addressKey !== verification\.addressKey/,
    replace: "false",
    breaks: "A link proves its own address",
  },
  "budget-off-by-one": {
    file: "lib/budgets/count.ts",
    find: /used >= count/,
    replace: "used > count",
    breaks: "Budgets hold",
  },
  "reply-not-scrubbed": {
    file: "lib/deliveries/send.ts",
    find: /scrub\(outcome\.detail, \w+\)/,
    replace: "outcome.detail",
    breaks: "Redaction",
    needsFaults: true,
  },
  "webhook-never-retried": {
    file: "lib/webhooks/policy.ts",
    find: /GIVE_UP_AFTER_HOURS = \d+/,
    replace: "GIVE_UP_AFTER_HOURS = 0",
    breaks: "Webhooks arrive",
    needsFaults: true,
  },
  "key-reaches-other-app": {
    file: "lib/verifications/locate.ts",
    find: /isPublic\(handle\.caller\) \? undefined : handle\.caller\.app/,
    replace: "undefined",
    breaks: "Apps are apart",
  },
  "mail-under-other-sender": {
    file: "lib/mail/compose.ts",
    find: /from: app\.MAIL_FROM/,
    replace: 'from: appOf(settings, "default").MAIL_FROM',
    breaks: "Apps are apart",
  },
  "reverify-changes-user": {
    file: "lib/verifications/consume.ts",
    find: /and proven\.purpose <> 'reverify'/,
    replace: "",
    breaks: "A reverify stands apart",
  },
  "reverify-outlives-address": {
    file: "lib/verifications/purposes.ts",
    find: /other\.addressKey !== proven\.addressKey/,
    replace: "false",
    breaks: "A reverify stands apart",
  },
  "notice-has-link": {
    file: "lib/deliveries/send.ts",
    find: /(?<=claim\.purpose === "notice"\) return )\{\}/,
    replace: "deriveProofs(settings.POSTPROOF_SECRET[0], claim.seed)",
    breaks: "The former address is told",
  },
  "code-of-any-request": {
    file: "lib/verifications/find-by-handle.ts",
    find: /isDeepStrictEqual\(other\.metadata, target\.metadata\)/,
    replace: "true",
    breaks: "A code proves its own request",
  },
  "set-address-ends-nothing": {
    file: "lib/verifications/set-users.ts",
    find: /attempts\.get\(userId\) \?\? \[\]/,
    replace: "[]",
    breaks: "The last address stands",
  },
  "sent-mail-called-undeliverable": {
    file: "lib/verifications/mail-state.ts",
    find: /default:\s+return "sent"/,
    replace: 'default: return "undeliverable"',
    breaks: "Status tells of the mail",
  },
};

export function applyPatch(source: string, { file, find, replace }: Patch): string {
  const matches = source.match(new RegExp(find, "g"))?.length ?? 0;
  if (matches !== 1)
    throw new Error(`${find} matches ${file} ${matches} times: mend chaos/planted/patches.ts`);
  return source.replace(find, replace);
}
