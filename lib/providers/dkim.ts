import { createPrivateKey, type KeyObject } from "node:crypto";
import { buffer } from "node:stream/consumers";
import DKIM from "nodemailer/lib/dkim";
import { memoize } from "../base/memoize.ts";
import { OperatorError } from "../base/operator-error.ts";
import { type App, firstAppOf } from "../config/apps.ts";
import { decodeText } from "../config/decode-text.ts";
import { type Route, settingOf } from "../config/routes.ts";
import { readSettingFile } from "../config/setting-file.ts";
import type { Settings } from "../config/settings.ts";

const MAX_KEY_KILOBYTES = 64;
const REWRITTEN_BY_SES = "Date:Message-ID";

function parseRsaKey(pem: Buffer): KeyObject | undefined {
  try {
    const key = createPrivateKey(decodeText(pem));
    return key.asymmetricKeyType === "rsa" ? key : undefined;
  } catch {
    return undefined;
  }
}

export type DkimKey = { domainName: string; keySelector: string; privateKey: KeyObject };

/** The key is checked here because nodemailer's signer, given a bad one, sends the mail unsigned. */
export function readDkimKey(route: Route, app: App): DkimKey | undefined {
  const { POSTPROOF_DKIM_KEY_FILE: file, POSTPROOF_DKIM_SELECTOR: keySelector } = route;
  if (!file && !keySelector && !route.POSTPROOF_DKIM_DOMAIN) return undefined;
  const setting = settingOf(route, "POSTPROOF_DKIM_KEY_FILE");
  if (!file || !keySelector) {
    throw new OperatorError(
      `DKIM signing needs both ${setting} and ${settingOf(route, "POSTPROOF_DKIM_SELECTOR")}`,
    );
  }
  const privateKey = parseRsaKey(readSettingFile(setting, file, MAX_KEY_KILOBYTES));
  if (!privateKey)
    throw new OperatorError(`${setting}: ${file} is not an unencrypted RSA private key in PEM`);
  const domainName = route.POSTPROOF_DKIM_DOMAIN ?? app.MAIL_FROM.domain;
  return { domainName, keySelector, privateKey };
}

export function createSigner(
  route: Route,
  settings: Settings,
): ((message: Buffer, senderDomain: string) => Promise<Buffer>) | undefined {
  const key = readDkimKey(route, firstAppOf(settings, route));
  if (!key) return undefined;
  const signerFor = memoize(
    (domainName: string) =>
      new DKIM({
        ...key,
        domainName,
        skipFields: route.POSTPROOF_MAIL_PROVIDER === "ses" ? REWRITTEN_BY_SES : undefined,
      }),
  );
  return (message, senderDomain) =>
    buffer(signerFor(route.POSTPROOF_DKIM_DOMAIN ?? senderDomain).sign(message));
}
