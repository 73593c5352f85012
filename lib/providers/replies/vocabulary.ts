import { any, near, says } from "./patterns.ts";

// What servers speak of, and what they say of it. A meaning is a subject near a predicate, so that a wording
// which nobody has listed is still understood. What is not understood does no harm: see `read.ts`.

const MAILBOX = any("mailbox*, mail box, maildir, mailfolder, inbox, postfach, boite, buzon, casella, caixa");
const PERSON = any(`${MAILBOX}, recip*, rcpt, addressee, users?, userid, username, alias, local part, person,
  destinat(?:aire, ario)s?, empfanger*, utilisateur, usuario, utente, benutzer, gebruiker`);
const ADDRESS = any("address*, adresse*, account, email, destination, @");
const DOMAIN = any("domain, host");
const SENDER =
  any(`senders?, from (?:address, header, field, domain), mail from, return path, send as, originator,
  sending (?:domain, address), identit*, your domain, expediteur, emetteur, absender*, remitente`);
const CLIENT = any("ips?, client, (?:your, sending) (?:host*, mail server, server, network, mta)");
const MESSAGE = any("messages?, mails?, emails?, content");

const ABSENT =
  any(`no such, not exists?, non ?exist*, no longer (?:exists?, on, here, valid, in use), not (?:be )?found,
  not find, inexist*, no existe, existe pas, existiert nicht`);
const MISSING =
  any(`${ABSENT}, unknown, not (?:known, listed, a valid, valid, recogni[sz]ed), no valid, invalid,
  unrecogni[sz]ed, inconnue?, invalide, unbekannt*, desconocido, desconhecido, sconosciuto, onbekend*`);
const REFUSED =
  any(`reject*, refus*, denied, deny, block*, banned, prohibited, forbidden, unauthori[sz]ed, unable, fail*,
  not (?:be |yet )?(?:allow*, permit*, authori[sz]ed, accept*, verified, confirmed, owned, registered), unverified`);
const CLOSED = any(
  "disabled, suspend*, inactive, deactivated, paused, locked, frozen, closed, expired, discontinued",
);
const LIMIT = any("limit*, quota, allowance, credits?, exceed*, too many, maximum");
const SENDING = any(
  "daily, hourly, monthly, hour, day, month, send, sending, sent, submission, outgoing, outbound, relay, plan, trial",
);
const SIGN_IN = any("auth, authenticat*, login, password, credentials");

/** In order: where a reply says several of these, the first counts. */
export const ABOUT_US = [
  ["relay_tls", says("starttls", near(any("tls, encryption"), any("requir*, must")))],
  [
    "relay_auth",
    says(
      any("not authenticated, unauthenticated senders?, (?:log in, sign in, authenticate) first"),
      near(SIGN_IN, any(`${REFUSED}, requir*, invalid, unsuccessful, wrong, must, please`)),
    ),
  ],
  ["relay_greeting", says(any("helo, ehlo, fully qualified hostname"))],
  [
    "relay_rate",
    says(
      any("(?:per, this, each) (?:second, minute), probation, slow down, too (?:fast, quickly), ratelimit*"),
      near(any("rate, connections?, requests, sessions, concurren*"), LIMIT, 2),
    ),
  ],
  [
    "relay_quota",
    says(
      near(SENDING, LIMIT),
      near("credits?", any("exceed*, insufficient, out of, no, enough")),
      any("too many (?:messages, mails, emails, recipients)"),
    ),
  ],
  // Amazon calls both a spent quota and a high rate so.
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
      near(CLIENT, any(`${REFUSED}, ${MISSING}, listed`), 5),
      any(`(?:block, black, deny) ?list*, (?:is, are) listed, dnsbl, rbl, spamhaus, spamcop, reputation, reverse dns, rdns,
        ptr, rcpthosts`),
    ),
  ],
] as const;

/** It holds back mail for this recipient alone, though it may name us or a rate. */
export const HELD_BACK = says(any("gr[ae]y ?list*"), near(PERSON, any("is receiving, has received"), 6));

export const FOR_NOW = says(any("temporar*, deferred, try (?:again )?later, not found try again"));

export const UNAUTHORIZED_SENDER = says("unauthorized sender");

const FULL = any("full, quota, overquota, storage, space, pleine?, voll, llen[oa], piena, cheia");
export const MAILBOX_FULL = says(near(PERSON, FULL, 5), near(MAILBOX, any("exceed*")));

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

/** It refuses by a rule, whether or not the mailbox exists. */
export const POLICY = says(
  any(`polic*, block*, banned, denied, prohibited, forbidden, permissions?, unauthori[sz]ed,
    not (?:authori[sz]ed, permitted, allowed)`),
);

export const PLAINLY_MISSING = says(
  near(PERSON, MISSING),
  near(any("account, address"), ABSENT, 6),
  near("not have an?", "account", 1),
  any(`no ${MAILBOX}, not our (?:user, customer)`),
);

/** Our own relay may mean the sender's domain, or one that it does not serve. */
export const DOMAIN_MISSING = says(
  near(DOMAIN, any(`${MISSING}, illegal`), 2),
  "nxdomain",
);

/** Servers also say these of a sender's address, or to hide a block. */
export const PERHAPS_MISSING = says(
  near(ADDRESS, MISSING),
  near(PERSON, any("unavailable, not available")),
  near(any("unroute?able, bad"), any(`${PERSON}, ${ADDRESS}, ${DOMAIN}`), 1),
);

/** Microsoft 365 says this of an address that is not in its directory. */
export const DIRECTORY_REFUSAL = says("recipient address rejected access denied");

/** A word that adds nothing to a status code. */
export const USUAL = says(
  any(`${PERSON}, ${ADDRESS}, ${DOMAIN}, ${MESSAGE}, [a-z.]{1,2}, the, this, that, for, not, was, does, can, here, sorry,
    g?smtp, server, remote, system, said, returned, reply, command, status, error, code, details, test, bounce,
    requested, action, taken, aborted, rejected, refused, failed, failure, permanent*, deliver*, undeliverable,
    unavailable, available, unroute?able, unknown, invalid, bad, found, exists?, such`),
);
