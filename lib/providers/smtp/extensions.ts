import type SMTPConnection from "nodemailer/lib/smtp-connection";

/**
 * What the relay offered in its answer to EHLO; ask right after connecting. nodemailer documents no way to learn it
 * before a mail has left. This is our only use of its inner state, and the reason why its version is pinned.
 */
export function extensionsOf(smtp: SMTPConnection): Set<string> {
  const lines = (smtp.lastServerResponse || "").toUpperCase().split("\n").slice(1);
  return new Set(lines.map((line) => line.slice(4).trim().split(" ")[0] ?? ""));
}
