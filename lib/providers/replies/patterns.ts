/** Builders of patterns for `ParsedReply.words`. Every gap is bounded, so matching takes linear time. */

/** Any of these words or phrases, which a comma and a space part. A `*` stands for any ending. */
export const any = (list: string) => {
  const phrases = list.replace(/\b\*/g, "[a-z]*").split(/,\s+/);
  return `(?:${phrases.join("|")})`;
};

/** Both within one sentence, in either order, with at most `gap` words between. */
export const near = (one: string, other: string, gap = 3) => {
  const between = `(?: [^ .]+){0,${gap}} `;
  return `${one}${between}${other}|${other}${between}${one}`;
};

/** Finds any of the patterns, as whole words. */
export const says = (...patterns: string[]) => new RegExp(`(?<![^ ])(?:${patterns.join("|")})(?![^ ])`);
