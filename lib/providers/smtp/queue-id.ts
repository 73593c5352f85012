const FORMS = [
  // Postfix, and so Postmark; SendGrid; Mailpit.
  /\bqueued as ([\w.=+/-]{6,128})(?!\S)/i,
  // Amazon SES, and relays that answer with a UUID.
  /^250 (?:Ok )?([0-9a-f]{8,64}(?:-[0-9a-f]{4,64}){2,8})$/i,
  // Exim.
  /\bid=([\w-]{6,128})(?!\S)/,
  // Sendmail.
  /^250 2\.0\.0 (\w{6,128}) Message accepted/,
];

/** The ID under which the relay's own logs and reports know a mail, from the reply that accepted it. */
export function queueIdOf(reply = ""): string | undefined {
  for (const form of FORMS) {
    const id = form.exec(reply.trim())?.[1];
    if (id) return id;
  }
  return undefined;
}
