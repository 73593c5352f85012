import type { ApiRoute } from "../../config/routes.ts";
import type { Settings } from "../../config/settings.ts";
import type { MessageWriter } from "../message.ts";
import type { Outcome, RetryReason } from "../outcome.ts";
import type { OutgoingMail } from "../transport.ts";
import { type HttpAnswer, type HttpCall, jsonOf } from "./client.ts";

/** What one provider's API needs beyond what all share. */
export type Api = {
  /** The call that sends a mail, or the outcome where none can be made. */
  sendCall(mail: OutgoingMail): Promise<HttpCall | Outcome>;
  /** The provider's ID in a 2xx, or the outcome where the API gives none. */
  readSuccess(answer: HttpAnswer): string | Outcome | undefined;
  /** The provider's words, and the outcome where they say more than the status does. */
  readRefusal(answer: HttpAnswer): { words: string; outcome?: Outcome };
  /** A call that sends no mail. Without one, a check only connects. */
  checkCall?(): Promise<HttpCall | Outcome>;
  /** Where the answer to that call is not read as a send's would be. `sound` is no refusal. */
  readCheck?(answer: HttpAnswer): Outcome | "sound" | undefined;
};

export type OpenApi = (given: {
  route: ApiRoute;
  settings: Settings;
  url: URL;
  apiKey: string;
  writeMessage: MessageWriter;
}) => Api;

export const retry = (reason: RetryReason, detail?: string): Outcome => ({ kind: "retry", reason, detail });

export const RECIPIENT_REFUSED: Outcome = { kind: "failed", reason: "recipient_refused" };
export const UNCERTAIN: Outcome = { kind: "uncertain", reason: "no_reply" };

export const postJson = (path: string | undefined, headers: Record<string, string>, content: object) =>
  ({
    method: "POST",
    path,
    headers: { "content-type": "application/json", accept: "application/json", ...headers },
    body: JSON.stringify(content),
  }) satisfies HttpCall;

/** For an API that builds the message itself. */
export const headersWithId = (mail: OutgoingMail) => ({ "Message-ID": mail.messageId, ...mail.headers });

/** For an API that takes a mailbox as one text, and encodes the name itself. */
export function mailboxField({ name, address }: OutgoingMail["from"]): string {
  if (!name) return address;
  return `${/^[\p{L}\p{N} ]+$/u.test(name) ? name : `"${name.replace(/["\\]/g, "\\$&")}"`} <${address}>`;
}

/** The text fields of an answer's JSON object. One that is absent, or of another type, is "". */
export function textsOf<Name extends string>(answer: HttpAnswer, ...names: Name[]) {
  const json = Object(jsonOf(answer));
  const textOf = (value: unknown) =>
    typeof value === "string" || typeof value === "number" ? String(value) : "";
  return Object.fromEntries(names.map((name) => [name, textOf(json[name])])) as Record<Name, string>;
}
