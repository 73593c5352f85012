import { any } from "./patterns.ts";

// What servers speak of, and what they say of it. A meaning is a subject near a predicate, so that a wording
// which nobody has listed is still understood. What is not understood does no harm: see `read.ts`.

export const MAILBOX = any(
  "mailbox*, mail box, maildir, mailfolder, inbox, postfach, boite, buzon, casella, caixa",
);
// Postfix puts "Recipient address rejected" before whatever its rules refuse, our account included.
export const RECIPIENT = any(
  `${MAILBOX}, recip*(?! domain| address rejected), rcpt, addressee, destinat(?:aire, ario)s?, empfanger*`,
);
/** From our own relay, a "user" may also be we. */
export const PERSON = any(
  `${RECIPIENT}, users?, userid, username, alias, local part, utilisateur, usuario, utente, benutzer, gebruiker`,
);
export const ADDRESS = any("address*, adresse*, account, email, destination, @");
export const DOMAIN = any("domain, host");
export const SENDER =
  any(`senders?, from (?:address, header, field, domain), mail from, return path, send as, originator,
  sending (?:domain, address), identit*, your domain, expediteur, emetteur, absender*, remitente`);
export const CLIENT = any("ips?, client, (?:your, sending) (?:host*, mail server, server, network, mta)");
export const MESSAGE = any("messages?, mails?, emails?, content");

export const ABSENT =
  any(`no such, not exists?, non ?exist*, no longer (?:exists?, on, here, valid, active, in use), not in use,
  not (?:be )?found, unallocated, ine[sx]ist*, na?o (?:existe, encontrad[oa]),
  existe pas, introuvable, existiert nicht, nicht gefunden`);
export const MISSING = any(`${ABSENT}, unknown, not (?:a )?(?:known, listed, valid, recogni[sz]ed), invalid,
  unrecogni[sz]ed, inconnue?, invalide, unbekannt*, desconocido, desconhecido, sconosciuto, onbekend*`);
export const REFUSED =
  any(`reject*, refus*, denied, deny, disallowed, block*, banned, prohibited, forbidden, unauthori[sz]ed, unable, fail*,
  not (?:be |yet )?(?:allow*, permit*, authori[sz]ed, accept*, verified, confirmed, owned, registered), unverified`);
export const CLOSED = any(
  "disabled, suspend*, inactive, deactivated, paused, locked, frozen, closed, expired, discontinued",
);
export const LIMIT = any("limit*, quota, allowance, credits?, exceed*, too many, maximum");
export const SENDING = any(
  "daily, hourly, monthly, hour, day, month, send, sending, sent, submission, outgoing, outbound, relay, plan, trial",
);
export const SIGN_IN = any("auth, authenticat*, login, password, credentials, api key, token");
