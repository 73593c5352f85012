import { createPublicKey } from "node:crypto";
import { getDomain } from "tldts";
import type { App } from "../../lib/config/apps.ts";
import type { Route } from "../../lib/config/routes.ts";
import type { DkimKey } from "../../lib/providers/dkim.ts";
import { type LookUp, tagsOf } from "./dns.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";
import { checkSpf } from "./spf.ts";

/** A subdomain without a record of its own has that of its registered domain. */
async function checkDmarc(lookUp: LookUp, domain: string): Promise<Finding> {
  const example = (at: string) => `Publish one TXT record at _dmarc.${at}, such as: v=DMARC1; p=none`;
  for (const name of new Set([domain, getDomain(domain) ?? domain])) {
    const [record, ...more] = (await lookUp(`_dmarc.${name}`)).filter((text) =>
      /^[vV]\s*=\s*DMARC1\s*(;|$)/.test(text),
    );
    if (!record) continue;
    if (more.length > 0) return fault(`${name} has several DMARC records, so none counts.`, example(name));
    const tags = tagsOf(record.toLowerCase());
    const policy = (name !== domain && tags.get("sp")) || tags.get("p") || "";
    if (!["none", "quarantine", "reject"].includes(policy)) {
      return fault(`The DMARC record of ${name} has no valid policy.`, example(name));
    }
    return ok(`${name} has the policy "${policy}".`);
  }
  return fault(`${domain} has no DMARC record.`, example(domain));
}

async function checkDkim(lookUp: LookUp, key: DkimKey): Promise<Finding> {
  const name = `${key.keySelector}._domainkey.${key.domainName}`;
  const publicKey = createPublicKey(key.privateKey);
  const encode = (type: "spki" | "pkcs1") => publicKey.export({ type, format: "der" }).toString("base64");
  const published = (await lookUp(name)).map((record) => tagsOf(record).get("p"));
  if (published.includes(encode("spki")) || published.includes(encode("pkcs1")))
    return ok(`${name} holds our key.`);
  return fault(
    `${name} does not hold our key.`,
    `Publish this TXT record there: v=DKIM1; k=rsa; p=${encode("spki")}`,
  );
}

// These put a bounce domain of their own in the envelope, and SPF judges only that.
const REPLACES_ENVELOPE = ["ses", "postmark", "sendgrid", "resend"];
const THEIR_RELAYS =
  /^email-smtp(-fips)?\.[\w-]+\.amazonaws\.com$|\.(postmarkapp\.com|sendgrid\.net|resend\.com)$/;

/** The domain of ours whose SPF record receivers ask for, if there is one. */
function envelopeDomainOf(route: Route, senderDomain: string): string | undefined {
  const isReplaced =
    REPLACES_ENVELOPE.includes(route.POSTPROOF_MAIL_PROVIDER ?? "") ||
    THEIR_RELAYS.test(route.SMTP_URL?.host ?? "");
  return isReplaced ? undefined : (route.POSTPROOF_MAILGUN_DOMAIN ?? senderDomain);
}

const unanswered = (error: { code?: string }) =>
  warning(
    `DNS gave no answer (${error.code}), so this was not checked.`,
    "Try again, or name another resolver with --dns-server.",
  );

/** The DNS records by which receivers judge the sender. DKIM is checked where Postproof signs by itself. */
export async function checkSender(app: App, lookUp: LookUp, dkimKeys: DkimKey[] = []) {
  const { domain } = app.MAIL_FROM;
  if (/\.(test|invalid|localhost)$/.test(domain)) {
    return {
      sender: [
        warning(
          `${domain} is a name for tests, and has no DNS records.`,
          "For production, put a domain of yours in MAIL_FROM.",
        ),
      ],
    };
  }
  const envelopeDomains = new Set(app.routes.flatMap((route) => envelopeDomainOf(route, domain) ?? []));
  const ownEnvelope = ok(
    `${domain} needs no record: your provider sends from a bounce domain that has its own.`,
  );
  const checks = [
    envelopeDomains.size > 0
      ? [...envelopeDomains].map((name) => checkSpf(lookUp, name))
      : [Promise.resolve(ownEnvelope)],
    [checkDmarc(lookUp, domain)],
    dkimKeys.map((key) => checkDkim(lookUp, key)),
  ];
  const [SPF, DMARC, DKIM] = await Promise.all(
    checks.map((some) => Promise.all(some.map((check) => check.catch(unanswered)))),
  );
  return { SPF, DMARC, DKIM };
}
