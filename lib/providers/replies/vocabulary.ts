import { any, near, says } from "./patterns.ts";

// What servers speak of, and what they say of it. A meaning is a subject near a predicate, so that a wording
// which nobody has listed is still understood. What is not understood does no harm: see `read.ts`.

const MAILBOX = any("mailbox*, mail box, maildir, mailfolder, inbox, postfach, boite, buzon, casella, caixa");
const RECIPIENT = any(`${MAILBOX}, recip*, rcpt, addressee, destinat(?:aire, ario)s?, empfanger*`);
/** From our own relay, a "user" may also be we. */
const PERSON = any(
  `${RECIPIENT}, users?, userid, username, alias, local part, utilisateur, usuario, utente, benutzer, gebruiker`,
);
const ADDRESS = any("address*, adresse*, account, email, destination, @");
const DOMAIN = any("domain, host");
const SENDER =
  any(`senders?, from (?:address, header, field, domain), mail from, return path, send as, originator,
  sending (?:domain, address), identit*, your domain, expediteur, emetteur, absender*, remitente`);
const CLIENT = any("ips?, client, (?:your, sending) (?:host*, mail server, server, network, mta)");
const MESSAGE = any("messages?, mails?, emails?, content");

const ABSENT =
  any(`no such, not exists?, non ?exist*, no longer (?:exists?, on, here, valid, in use), not (?:be )?found,
  unallocated, inexist*, no existe, existe pas, existiert nicht`);
const MISSING = any(`${ABSENT}, unknown, not (?:known, listed, a valid, valid, recogni[sz]ed), invalid,
  unrecogni[sz]ed, inconnue?, invalide, unbekannt*, desconocido, desconhecido, sconosciuto, onbekend*`);
const REFUSED =
  any(`reject*, refus*, denied, deny, disallowed, block*, banned, prohibited, forbidden, unauthori[sz]ed, unable, fail*,
  not (?:be |yet )?(?:allow*, permit*, authori[sz]ed, accept*, verified, confirmed, owned, registered), unverified`);
const CLOSED = any(
  "disabled, suspend*, inactive, deactivated, paused, locked, frozen, closed, expired, discontinued",
);
const LIMIT = any("limit*, quota, allowance, credits?, exceed*, too many, maximum");
const SENDING = any(
  "daily, hourly, monthly, hour, day, month, send, sending, sent, submission, outgoing, outbound, relay, plan, trial",
);
const SIGN_IN = any("auth, authenticat*, login, password, credentials, api key, token");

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
  ["relay_greeting", says(any("helo, ehlo, fully qualified hostname, my name"))],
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
      any("too many (?:[a-z]+ )?(?:messages, mails, emails, recipients)"),
    ),
  ],
  // Amazon calls both a spent quota and a high rate so.
  ["relay_rate", says(any("throttl*"))],
  [
    "relay_account",
    says(
      near(any("this account, sending, tenant, subscription"), any(`${CLOSED}, review, approval`)),
      any(
        "your account, sandbox, billing, unpaid, payment, testing emails, not authori[sz]ed to (?:perform, send)",
      ),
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

/** The relay keeps a list of recipients. That is no block list with us on it. */
export const RECIPIENT_LISTED = says(
  `${RECIPIENT}(?: address| @){0,2} ${any("is, was, has been")}(?: [a-z]+){0,3} ${any("(?:block, black) ?list*, suppress*")}`,
);

const FULL = any("full, quota, overquota, storage, space, pleine?, voll, llen[oa], piena, cheia");
export const PLAINLY_FULL = says(near(RECIPIENT, FULL, 5), near(MAILBOX, any("exceed*")));
export const PERHAPS_FULL = says(
  near(any(`${PERSON}, @`), FULL, 5),
  any("quota, overquota, storage allocation"),
);

export const PLAINLY_CLOSED = says(near(RECIPIENT, any(`${CLOSED}, unsubscribed`), 2));
export const PERHAPS_CLOSED = says(near(any(`${PERSON}, account, address, @`), CLOSED, 6));

export const MESSAGE_FAULT = says(
  any("spam, virus*, malware, phishing, attachments?"),
  near(MESSAGE, any("too (?:large, big, long), size")),
  near("content", REFUSED),
);

/** It speaks of us, and not only of our message. */
export const ADDRESSES_US = says(any(`you, your(?! ${MESSAGE}), account, users?, outbound, outgoing`));

/** It refuses by a rule, whether or not the mailbox exists. */
export const POLICY = says(
  any(`polic*, block*, banned, denied, prohibited, forbidden, permissions?, unauthori[sz]ed,
    not (?:authori[sz]ed, permitted, allowed)`),
);

export const PLAINLY_MISSING = says(
  near(PERSON, MISSING, 4),
  near(any("account, address"), ABSENT, 6),
  near("not have an?", "account", 1),
  any(`no ${MAILBOX}, not our (?:user, customer), not in (?:[a-z]+ )?${PERSON} (?:list, table)`),
);

/** Our own relay may mean the sender's domain, or one that it does not serve. */
export const DOMAIN_MISSING = says(
  `${DOMAIN}(?: name| is| was| does){0,2} ${any(`${ABSENT}, unknown`)}`,
  `${any("no such, unknown, illegal, unroute?able, non ?existent")}(?: mail)? ${DOMAIN}`,
  "nxdomain",
);

/** Servers also say these of a sender's address, or to hide a block. */
export const PERHAPS_MISSING = says(
  near(any(`${ADDRESS}, ${DOMAIN}`), MISSING),
  near(PERSON, any("unavailable, not available")),
  near(any("unroute?able, bad"), any(`${PERSON}, ${ADDRESS}, ${DOMAIN}`), 1),
);

/** How Microsoft 365 and Cisco's gateways refuse an address that is not in their directory, by status code. */
export const DIRECTORY_REFUSALS: Record<string, RegExp> = {
  "4.1": says("recipient address rejected access denied"),
  "1.0": says("address rejected(?: [.]|$)"),
};

/** A word that adds nothing to a status code. */
export const USUAL = says(
  any(`${PERSON}, ${ADDRESS}, ${DOMAIN}, ${MESSAGE}, [a-z.]{1,2}, the, this, that, for, not, was, does, can, here, sorry,
    g?smtp, server, remote, system, said, returned, reply, command, status, error, code, details, test, bounce,
    requested, action, taken, aborted, rejected, refused, failed, failure, permanent*, deliver*, undeliverable,
    unavailable, available, unroute?able, unknown, invalid, bad, found, exists?, such, valid, longer, over, quota`),
);
