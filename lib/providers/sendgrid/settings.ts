import { createPublicKey } from "node:crypto";
import { listOf } from "../../config/setting-types.ts";

/** As SendGrid shows it, or in PEM. */
function parsePublicKey(text: string) {
  try {
    const der = Buffer.from(text.replace(/-----[A-Z ]+-----|\\n/g, ""), "base64");
    const key = createPublicKey({ key: der, format: "der", type: "spki" });
    return key.asymmetricKeyType === "ec" && key;
  } catch {
    return undefined;
  }
}

export const sendgridSettings = {
  reports: {
    POSTPROOF_SENDGRID_WEBHOOK_KEY: listOf(
      "the verification key of the signed Event Webhook",
      parsePublicKey,
    ),
  },
};
