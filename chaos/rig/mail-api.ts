import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../../cli/local/programs.ts";

export type ApiFault = { kind: "down" | "quota" | "drop"; delivered?: boolean };

type TakenMail = { from: { address: string }; to: string[]; headers: Map<string, string>; text: string };

type StandIn = {
  apiKey: string;
  settings(prefix: string): Record<string, string>;
  setFault(fault: ApiFault | undefined): Promise<void>;
  stop(): Promise<void>;
};

// The tests' stand-in has no types. A path that is no literal keeps the compiler from asking for them.
const STAND_INS = "../../test/support/mail-apis/start.ts";
const { startMailApi } = await import(STAND_INS);

/** A certificate that is its own authority. */
export async function makeCertificate(folder: string) {
  const [keyFile, file] = [join(folder, "mail-api-key.pem"), join(folder, "mail-api.pem")];
  await run("openssl", [
    ..."req -x509 -newkey rsa:2048 -nodes -days 7 -subj /CN=Acme -addext subjectAltName=IP:127.0.0.1".split(
      " ",
    ),
    ...["-keyout", keyFile, "-out", file],
  ]);
  return { file, tls: { key: await readFile(keyFile), cert: await readFile(file) } };
}

/** Postmark has no idempotency key, so each repeat by it is a copy that the checker can count. */
export const startPostmark = (
  tls: { key: Buffer; cert: Buffer },
  onMail: (mail: TakenMail) => void,
): Promise<StandIn> => startMailApi("postmark", { tls, onMail });
