import { any, near, says } from "./patterns.ts";
import {
  CLIENT,
  CLOSED,
  LIMIT,
  MAILBOX,
  MESSAGE,
  MISSING,
  PERSON,
  REFUSED,
  SENDER,
  SENDING,
  SIGN_IN,
} from "./terms.ts";

// What a reply can say of our account, our sender or our server.

/** In order: where a reply says several of these, the first counts. */
export const ABOUT_US = [
  ["relay_tls", says("starttls", near(any("tls, encryption"), any("requir*, must")))],
  // SendGrid calls this a failed sign-in.
  ["relay_quota", says(near(any("credits?, balance"), any("exceed*, insufficient, out of, no, enough")))],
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
      "per (?:hour|day|month)",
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
        "your account, sandbox, billing, unpaid, payment, testing emails, not (?:authori[sz]ed, allowed) to (?:perform, send)",
      ),
    ),
  ],
  [
    "sender_refused",
    says(
      near(SENDER, any(`${REFUSED}, ${MISSING}, not match, verif*`), 4),
      any("not verified, send as, spf, dkim, dmarc"),
    ),
  ],
  [
    "relay_denied",
    says(
      near(any("relay, relaying"), any(`${REFUSED}, not, no`), 2),
      near(CLIENT, any(`${REFUSED}, (?<!${PERSON} )(?:not found, unknown), listed`), 5),
      any(`(?:block, black, deny) ?list*, (?:is, are) listed, dnsbl, rbl, spamhaus, spamcop, reputation, reverse dns, rdns,
        ptr, rcpthosts`),
    ),
  ],
] as const;

export const UNAUTHORIZED_SENDER = says("unauthorized sender");

/** It speaks of us, and not only of our message. Whatever else it says may then be about us too. */
export const MENTIONS_US = says(
  any(`you(?! tried| want| are trying), your(?! (?:${MESSAGE}, recipient)\\b), senders?, sending, outbound, outgoing, reply to,
    api, smtp user, sasl, authenticated, authori[sz]ed, network, today, (?<!email | an? )account(?! @)`),
  // A verdict on all that we send, or a filter that is broken.
  near(any("spam, virus"), any(`${CLIENT}, ${MAILBOX}, domain, limit*, abuse, complaints?, scanner`), 4),
);
