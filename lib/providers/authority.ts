import { X509Certificate } from "node:crypto";
import { createSecureContext, getCACertificates, type SecureContext } from "node:tls";
import { OperatorError } from "../base/operator-error.ts";
import { decodeText } from "../config/decode-text.ts";
import { type Route, settingOf } from "../config/routes.ts";
import { readSettingFile } from "../config/setting-file.ts";

// Room for a system's whole bundle.
const MAX_FILE_KILOBYTES = 1024;

/** Trusts the route's private certificate authority beside the usual ones. Undefined where it has none. */
export function readAuthority(route: Route): SecureContext | undefined {
  const file = route.POSTPROOF_MAIL_CA_FILE;
  if (!file) return undefined;
  const setting = settingOf(route, "POSTPROOF_MAIL_CA_FILE");
  const pem = decodeText(readSettingFile(setting, file, MAX_FILE_KILOBYTES));
  try {
    // Node.js would pass over a bad certificate in silence.
    new X509Certificate(pem);
  } catch {
    throw new OperatorError(`${setting}: ${file} is not a certificate in PEM`);
  }
  return createSecureContext({ ca: [...getCACertificates(), pem] });
}
