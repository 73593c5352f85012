import { addressKeyOf } from "../../lib/base/address.ts";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { appOf } from "../../lib/config/apps.ts";
import { wholeNumber } from "../../lib/config/setting-types.ts";
import type { SuppressionReason } from "../../lib/contract/states.ts";
import { type ListedAddress, suppressListed } from "../../lib/deliveries/suppressions/import.ts";
import { DAYS_SETTING } from "../../lib/deliveries/suppressions/suppress.ts";
import { bounceReason } from "../../lib/providers/bounce-reason.ts";
import { type ImportOptions, importedCount, runImport } from "./run.ts";
import { plain } from "./table.ts";
import { EMAIL_COLUMN, readAddress } from "./user-rows.ts";

/**
 * In our words, a provider's, or the reply of the recipient's server. Whoever has only unsubscribed, or had a full
 * mailbox once, must still get a code.
 */
function reasonOf(text: string): SuppressionReason | undefined {
  if (/^(complain(t|ed)|spam(complaint|report)?|abuse)$/.test(plain(text))) return "complaint";
  const isDead =
    !text ||
    /^(mailboxunknown|(hard)?bounced?|invalid)$/.test(plain(text)) ||
    bounceReason(text) === "mailbox_unknown";
  return isDead ? "mailbox_unknown" : undefined;
}

export function importSuppressions(path: string, options: ImportOptions & { days?: string }) {
  const given = wholeNumber(1, 3650).optional().safeParse(options.days);
  if (!given.success) throw new OperatorError(`--days ${given.error.issues[0]?.message}.`);

  return runImport<"email" | "reason", ListedAddress>(path, options, {
    action: "suppressions.import",
    columns: {
      email: { ...EMAIL_COLUMN, aliases: [...EMAIL_COLUMN.aliases, "address", "recipient"] },
      reason: { aliases: ["suppression_reason", "type"] },
    },
    start: ({ runtime: { db, settings }, caller }) => ({
      read(cells) {
        const address = readAddress(cells.email);
        if ("fault" in address) return address;
        const reason = reasonOf(cells.reason);
        if (!reason)
          return {
            fault: "reason is not bounce, complaint or a reply that says that there is no such mailbox",
          };
        const days = given.data ?? appOf(settings, caller.app)[DAYS_SETTING[reason]];
        if (days === 0) return { fault: `${DAYS_SETTING[reason]} is 0: add --days` };
        return { addressKey: addressKeyOf(caller.app, address), reason, days };
      },
      async store(listed) {
        const isNew = await db.transaction((tx) => suppressListed(tx, listed, options));
        return isNew.map((one) => ({ count: one ? importedCount(options) : "Already there" }));
      },
    }),
  });
}
