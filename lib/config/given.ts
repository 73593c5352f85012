import { isOperatorError } from "../base/operator-error.ts";
import { decodeText } from "./decode-text.ts";
import { readSettingFile } from "./setting-file.ts";

export type Environment = Record<string, string | undefined>;

/** The variables that have a value. */
export type Given = Record<string, string>;

const MAX_SECRET_KILOBYTES = 64;

// For a service named postproof-worker, Kubernetes sets POSTPROOF_WORKER_PORT=tcp://10.0.0.7:3000.
const isServiceLink = (name: string, value: string) =>
  name.endsWith("_PORT") && /^(tcp|udp|sctp):\/\//.test(value);

/** A variable that is empty counts as absent. */
export const givenIn = (environment: Environment): Given =>
  Object.fromEntries(
    Object.entries(environment).flatMap(([name, value = ""]) =>
      value.trim() && !isServiceLink(name, value) ? [[name, value.trim()]] : [],
    ),
  );

/** Such a setting can be given as NAME_FILE. A URL can hold a password. */
const canHoldSecret = (setting: string) =>
  /_(SECRET|PASSWORD|KEY|TOKEN|HEADERS|URL|USER|CLIENT_ID)$/.test(setting);

/** The variables by which a setting can be given. */
export const variablesOf = (setting: string) =>
  canHoldSecret(setting) ? [setting, `${setting}_FILE`] : [setting];

export const isGiven = (setting: string, given: Given) => variablesOf(setting).some((name) => name in given);

/** `variable` is the one that gave the text. A fault begins with a variable's name. */
type Text = { variable: string; text?: string; fault?: string };

function readFromFile(variable: string, path: string): Text {
  try {
    const text = decodeText(readSettingFile(variable, path, MAX_SECRET_KILOBYTES)).trim();
    if (text && !text.includes("\ufffd")) return { variable, text };
    return { variable, fault: `${variable}: ${path} is ${text ? "not UTF-8 text" : "empty"}` };
  } catch (error) {
    if (!isOperatorError(error)) throw error;
    // The path is left out, since it may be the secret itself, put there by mistake.
    return { variable, fault: error.message.replace(`: ${path} `, " names a file that ") };
  }
}

/** A setting's text, from its variable or its file. Only the files of the settings that a command needs are read. */
export function readText(setting: string, given: Given): Text {
  const [text, variable] = [given[setting], `${setting}_FILE`];
  const path = canHoldSecret(setting) ? given[variable] : undefined;
  if (path && text) return { variable, fault: `${setting} and ${variable} are both given: keep one` };
  if (path) return readFromFile(variable, path);
  return text?.includes("\ufffd")
    ? { variable: setting, fault: `${setting} has a character that is not UTF-8: save .env as UTF-8` }
    : { variable: setting, text };
}
