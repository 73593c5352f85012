/**
 * What servers speak of, and what they say of it. A meaning is a subject near a predicate, in either order, so that
 * a wording that nobody has listed is still understood. All of it is matched against `ParsedReply.words`.
 */

/** Any of these words or phrases. A `*` stands for any ending. */
const any = (list: string) => `(?:${list.trim().replace(/\b\*/g, "[a-z]*").split(/,\s+/).join("|")})`;

/** Both within one sentence, with at most `gap` words between. */
const near = (one: string, other: string, gap = 3) => {
  const between = `(?: [^ .]+){0,${gap}} `;
  return `${one}${between}${other}|${other}${between}${one}`;
};

const says = (...patterns: string[]) => new RegExp(`(?<![^ ])(?:${patterns.join("|")})(?![^ ])`);

const MAILBOX = any(`mailbox*, mail box, maildir, mailfolder, inbox, postfach, boite, buzon, casella, caixa`);
const RECIPIENT = any(`recipients?, rcpt, addressee, destinat*, empfanger*`);
const PERSON = any(
  `${MAILBOX}, ${RECIPIENT}, users?, username, alias, local part, utilisateur, usuario, benutzer`,
);
const ADDRESS = any(`address*, adresse*, account, email, domain, @`);
const SENDER =
  any(`senders?, from address, from header, from field, from domain, mail from, return path, send as,
  sending domain, identit*, your domain, expediteur, emetteur, absender*, remitente`);
const CLIENT = any(
  `ips?, client, your host, your server, your mail server, your network, sending mta, sending server`,
);
const MESSAGE = any(`messages?, mails?, emails?, content`);

const MISSING =
  any(`unknown, no such, not exists?, non ?exist*, no longer exists?, not (?:be )?found, not known,
  not listed in, not a valid, invalid, unrecogni[sz]ed, inconnue?, inexist*, invalide, unbekannt*, desconocido, no existe`);
const REFUSED =
  any(`reject*, refus*, denied, deny, block*, banned, prohibited, forbidden, unauthori[sz]ed, unable, fail*,
  not (?:be |yet )?(?:allow*, permit*, authori[sz]ed, accept*, verified, confirmed, owned, registered), unverified`);
const CLOSED = any(
  `disabled, suspend*, inactive, deactivated, paused, locked, frozen, closed, expired, discontinued`,
);
const LIMIT = any(`limits?, quota, allowance, credits?, exceed*, too many, maximum`);

/** In order: where a reply says several of these, the first counts. */
export const ABOUT_US = [
  ["relay_tls", says(any("starttls"), near(any("tls, encryption"), any("requir*, must")))],
  [
    "relay_auth",
    says(
      any("not authenticated, unauthenticated senders?, (?:log, sign) ?in first, authenticate first"),
      near(
        any("auth, authenticat*, login, password, credentials"),
        any(`${REFUSED}, requir*, invalid, unsuccessful, wrong, must, please`),
      ),
    ),
  ],
  ["relay_greeting", says(any("helo, ehlo, fully qualified hostname"))],
  [
    "relay_rate",
    says(
      any(
        "(?:per, a, this, each) (?:second, minute), probation, slow down, too (?:fast, quickly), ratelimit*",
      ),
      near(any("rate, connections?, requests, sessions, concurren*"), LIMIT, 2),
    ),
  ],
  [
    "relay_quota",
    says(
      near(
        any(
          "daily, hourly, monthly, hour, day, month, send*, sent, submission, outgoing, outbound, relay, plan, trial",
        ),
        LIMIT,
      ),
      near(any("credits?"), any("exceed*, insufficient, out of, no, enough")),
      any("too many (?:messages, mails, emails, recipients)"),
    ),
  ],
  ["relay_rate", says(any("throttl*"))],
  [
    "relay_account",
    says(
      near(
        any("your account, this account, sending, tenant, subscription"),
        any(`${CLOSED}, review, approval`),
      ),
      any("sandbox, billing, unpaid, payment, testing emails, not authori[sz]ed to (?:perform, send)"),
    ),
  ],
  [
    "sender_refused",
    says(
      near(SENDER, any(`${REFUSED}, ${MISSING}, not match, verif*`), 4),
      any("not verified, spf, dkim, dmarc"),
    ),
  ],
  [
    "relay_denied",
    says(
      near(any("relay, relaying"), any(`${REFUSED}, not, no`), 2),
      near(CLIENT, any(`${REFUSED}, listed`), 5),
      "host is listed",
      any(
        "(?:block, black, deny) ?list*, dnsbl, rbl, spamhaus, spamcop, reputation, reverse dns, rdns, ptr, rcpthosts",
      ),
    ),
  ],
] as const;

export const GREYLISTED = says(any("gr[ae]y ?list*"));

/** The limit is on what this recipient may receive. */
export const RECIPIENT_BUSY = says(near(PERSON, any("is receiving, has received"), 6));

export const UNAUTHORIZED_SENDER = says("unauthorized sender");

const FULL = any("full, quota, overquota, storage, space, pleine?, voll, llen[oa], piena, cheia");
export const MAILBOX_FULL = says(near(PERSON, FULL, 5));
/** Ours, or the recipient's? */
export const SOME_QUOTA = says(any("quota, overquota"));

export const MAILBOX_CLOSED = says(
  near(any(`${PERSON}, email account`), any(`${CLOSED}, suppress*, unsubscribed`), 6),
);

export const MESSAGE_FAULT = says(
  any("spam, virus*, malware, phishing, attachments?"),
  near(MESSAGE, any("too (?:large, big, long), size")),
  near("content", REFUSED),
);

/** It refuses by a rule, and so does not say that the mailbox is missing. */
export const POLICY = says(
  any(
    "polic*, block*, banned, denied, prohibited, forbidden, unauthori[sz]ed, not authori[sz]ed, not permitted, not allowed",
  ),
);

export const PLAINLY_MISSING = says(
  near(PERSON, MISSING),
  near(any("account, email address"), any("not exists?, no such, no longer exists?"), 6),
  near(any("not have an?"), "account", 1),
  any("no mailbox"),
);

/** Servers also say these of a sender's address, or to hide a block. */
export const PERHAPS_MISSING = says(
  near(ADDRESS, MISSING),
  near(PERSON, any("unavailable, not available")),
  near(any("unroute?able, bad"), any(`${PERSON}, ${ADDRESS}`), 1),
);

/** Microsoft 365 says this of an address that is not in its directory. */
export const DIRECTORY_REFUSAL = says("recipient address rejected access denied");

/** Words that add nothing to a status code. */
export const USUAL = new RegExp(
  `^${any(`${PERSON}, ${ADDRESS}, ${MESSAGE}, [a-z.]{1,2}, smtp, the, this, that, for, not, was, here, sorry, error, said,
    host, server, remote, returned, reply, command, requested, action, taken, aborted, rejected, refused, failed, failure, permanent*,
    deliver*, undeliverable, unavailable, unknown, invalid, bad, found, exists?, does, can, such, system, status`)}$`,
);
