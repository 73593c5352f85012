import { passwords } from "../../config/secret-types.ts";
import { dnsName } from "../../config/setting-types.ts";

export const mailgunSettings = {
  route: { POSTPROOF_MAILGUN_DOMAIN: dnsName("a sending domain such as mg.acme.example").optional() },
  reports: { POSTPROOF_MAILGUN_WEBHOOK_SECRET: passwords("the HTTP webhook signing key") },
};
