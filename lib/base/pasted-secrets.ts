// What staff paste from a ticket can hold a live code, a link or an API key. The browser uses this module too.

// A Japanese keyboard gives its long-vowel mark or a minus sign for a dash, and Unicode counts neither as one.
export const BETWEEN_DIGITS = String.raw`[\s\p{Cf}\p{Pd}.ーｰ−]`;
const GAP = `${BETWEEN_DIGITS}{1,3}`;
/** Six digits of any script, whole or in equal groups. */
const CODE = [6, 3, 2, 1]
  .map((size) =>
    Array(6 / size)
      .fill(String.raw`\p{Nd}{${size}}`)
      .join(GAP),
  )
  .join("|");
/** In any grouping, where no other digit stands near. So the date 2027-01-04 is none. */
const LONE_CODE = String.raw`(?<!\p{Nd}${BETWEEN_DIGITS}*)\p{Nd}(?:${BETWEEN_DIGITS}*\p{Nd}){5}(?!${BETWEEN_DIGITS}*\p{Nd})`;
// A token, a request ID or an API key, also one that is cut short; a webhook's secret; a link that sets a password.
const LONG_SECRET = String.raw`[0-9a-f]{20,}|whsec_\S+|(?<=set-password#)\S+`;

const IN_TEXT = new RegExp(String.raw`${LONG_SECRET}|${LONE_CODE}|(?<!\p{Nd})(?:${CODE})(?!\p{Nd})`, "giu");
const AS_SEARCH = new RegExp(
  String.raw`[@＠﹫/]|%40|req_|pp_|whsec_|[0-9a-f]{33}|(?:^|\s)(?:${CODE})(?:\s|$)`,
  "iu",
);

/** `harmless` are numbers that look like a code, and are known to be none. */
export const maskSecrets = (text: string, harmless: string[] = []) =>
  text.replace(IN_TEXT, (found) => (harmless.includes(found) ? found : "***"));

/** Whether a search must stay out of URLs and the audit log: it may be an address, a link, a code or a key. */
export const mayBePrivate = (search: string) => AS_SEARCH.test(search);

const DOMAIN = /^(?:[\p{L}\p{M}\p{N}_-]+[.。])+\p{L}[\p{L}\p{M}\p{N}-]*$/u;

export const isPlainDomain = (text: string) => DOMAIN.test(text) && !mayBePrivate(text);
