import { any, near, says } from "./patterns.ts";
import {
  ABSENT,
  ADDRESS,
  CLOSED,
  DOMAIN,
  MAILBOX,
  MESSAGE,
  MISSING,
  PERSON,
  RECIPIENT,
  REFUSED,
} from "./terms.ts";

// What a reply can say of the recipient or the message.

/** It holds back mail for this recipient alone, though it may name us or a rate. */
export const HELD_BACK = says(
  any("gr[ae]y ?list*"),
  near(PERSON, any("is receiving, has received"), 6),
  near(
    any("rate, ratelimit*, too many"),
    `${any("to, for")} (?:this |that |the )?${any("recipient, destination")}`,
    2,
  ),
  `${any("recipient, destination")} ${any("mailbox, domain")} rate`,
);

/** It speaks of the recipient at all. */
export const MENTIONS_RECIPIENT = says(PERSON, DOMAIN);

export const FOR_NOW = says(
  any(
    "temporar*, currently, at this time, deferred, time expired, try (?:again )?later, not found try again",
  ),
);

/** The relay keeps a list of recipients. That is no block list with us on it. */
export const RECIPIENT_LISTED = says(
  `${RECIPIENT}(?: address| @){0,2} ${any("is, was, has been")}(?: [a-z]+){0,3} ${any("(?:block, black) ?list*, suppress*")}`,
);

const FULL = any("full, quota, overquota, storage, space, pleine?, voll, llen[oa], piena, cheia");
export const PLAINLY_FULL = says(near(MAILBOX, FULL, 5), near(MAILBOX, any("exceed*")));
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

/** It refuses by a rule, whether or not the mailbox exists. */
export const POLICY = says(
  any(`polic*, block*, banned, denied, prohibited, forbidden, permissions?, unauthori[sz]ed,
    not (?:authori[sz]ed, permitted, allowed)`),
);

export const PLAINLY_MISSING = says(
  near(PERSON, MISSING, 4),
  near(any("email account, account @, email address, this address"), ABSENT, 6),
  near("not have an?", "account", 1),
  `${any(`${MAILBOX}, account`)}(?: @)? ${any("was, has been")} ${any("deleted, removed")}`,
  any(`no ${MAILBOX}, not our (?:user, customer), not in (?:[a-z]+ )?${PERSON} (?:list, table)`),
);

const THING =
  any(`commands?, parameters?, headers?, content, message id, agent, certificate, key, file, directory,
  database, dns, url, link`);
const OTHER_ADDRESS = `${any("your, envelope, reply to, return, bounce, source, originating, connecting, forwarding")}(?: email| mail)? ${any(`address, account, ${DOMAIN}`)}`;

/** What it misses or faults is not the recipient's address, however close the words stand. */
export const MISSES_ANOTHER = says(
  `${MISSING}(?: ${PERSON}| message)? ${THING}`,
  `${THING}(?: is| was| does| whose domain does)? not ${any("found, exists?")}`,
  `${OTHER_ADDRESS}(?: [^ .]+){0,3} ${MISSING}`,
  `${MISSING} ${OTHER_ADDRESS}`,
  // The server checks our sender or our host, and quotes what it heard.
  any("callback, verification failed for, reverse lookup, name lookup"),
  // It counts our earlier mail, or looks the address up in something else than its accounts.
  near(any("too many, limit"), MISSING, 1),
  `${any("in, of")}(?: [a-z]+){0,4} ${any("header, white ?list, allow ?list, contacts, subscriber*, this list")}`,
  `(?<!${PERSON} )unknown error`,
);

/** Our own relay may mean our account, the sender's address, or a domain that it does not serve. */
export const MISSING_IN_A_BOUNCE = says(
  near(any("account, address"), ABSENT, 6),
  `${DOMAIN}(?: name| is| was| does){0,2} ${any(`${ABSENT}, unknown`)}`,
  `${any("no such, unknown, illegal, unroute?able, non ?existent")}(?: mail)? ${DOMAIN}`,
  `not find (?:any |the )?${DOMAIN}`,
  "nxdomain",
);

/** Servers also say these of a sender's address, or to hide a block. */
export const PERHAPS_MISSING = says(
  near(any(`${ADDRESS}, ${DOMAIN}`), MISSING),
  near(PERSON, any("unavailable, not available")),
  near(any("unroute?able, bad"), any(`${PERSON}, ${ADDRESS}, ${DOMAIN}`), 1),
);

const ACCESS_DENIED = says("recipient address rejected access denied");

/** How Microsoft 365 and Cisco's gateways refuse an address that is not in their directory, by status code. */
export const DIRECTORY_REFUSALS: Record<string, RegExp> = {
  "4.1": ACCESS_DENIED,
  "1.1": ACCESS_DENIED,
  "1.0": says("address rejected(?: @)?(?: [.]|$)"),
};

/** A word that adds nothing to a status code. */
export const USUAL = says(
  any(`${PERSON}, ${ADDRESS}, ${DOMAIN}, ${MESSAGE}, [a-z.]{1,2}, the, this, that, for, not, was, does, can, here, sorry,
    g?smtp, server, remote, system, said, returned, reply, command, status, error, code, details, test, bounce,
    requested, action, taken, aborted, rejected, refused, failed, failure, permanent*, deliver*, undeliverable,
    unavailable, available, unroute?able, unknown, invalid, bad, found, exists?, such, valid, longer, over, quota,
    moved, forwarding, syntax, see`),
);
