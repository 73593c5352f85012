import { Webhook } from "standardwebhooks";
import type { Posted, Refused } from "./report.ts";

/** Gives the function that makes a body's Standard Webhooks headers, with a signature under each secret. */
export function standardSigner(secrets: string[]) {
  const signers = secrets.map((secret) => new Webhook(secret));

  return (id: string, body: string | Buffer, at = new Date()) => ({
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": signers.map((signer) => signer.sign(id, at, body)).join(" "),
  });
}

/** Checks a Standard Webhooks signature, whose headers begin with `prefix`. The library allows five minutes. */
export function standardSignature(secrets: string[], prefix: string) {
  const verifiers = secrets.map((secret) => new Webhook(secret));

  return ({ headers, bytes }: Posted): Refused | undefined => {
    const signed = Object.fromEntries(
      ["id", "timestamp", "signature"].map((part) => [
        `webhook-${part}`,
        headers.get(`${prefix}-${part}`) ?? "",
      ]),
    );
    for (const verifier of verifiers) {
      try {
        verifier.verify(bytes, signed, { jsonParse: false });
        return undefined;
      } catch (error) {
        if (/timestamp too/.test((error as Error).message)) return { refused: "stale" };
      }
    }
    return { refused: "bad_signature" };
  };
}
