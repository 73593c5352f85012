import spellChecker from "@zootools/email-spell-checker";

/** The address that was probably meant. The form's script and the server both ask this. */
export function suggestAddress(typed: string): string | undefined {
  const [local, domain, ...more] = typed.trim().split("@");
  if (!local || !domain || more.length > 0) return undefined;
  // At its usual distance of two, the library would correct ibm.com to aim.com.
  const limits = { domainThreshold: 1, secondLevelThreshold: 1, topLevelThreshold: 1 };
  const meant = spellChecker.run({ email: `local@${domain}`, ...limits })?.domain;
  return meant && `${local}@${meant}`;
}
