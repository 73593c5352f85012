import { createHmac } from "node:crypto";

// As text, which costs half as much as a Buffer.
export const sign = (secret: string, text: string) => createHmac("sha256", secret).update(text).digest("hex");

/** A stand-in for `text` that nobody can make, or test a guess against, without the secret. */
export const keyedDigest = (secret: string, text: string) => sign(secret, text).slice(0, 32);
