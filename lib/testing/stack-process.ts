import { join } from "node:path";

export type StackOptions = {
  /** Where the app under test may send people after success, such as `http://localhost:4000`. */
  redirectOrigin?: string | string[];
  /** The app's webhook. `POSTPROOF_WEBHOOK_SECRET` is then set for the app too. */
  webhookUrl?: string;
  /** Any other of Postproof's settings, by its name in the environment. */
  settings?: Record<string, string>;
};

/** What a running stack tells the app and the tests, in the order in which it prints them. */
const STACK_VARIABLES = [
  "POSTPROOF_URL",
  "POSTPROOF_API_KEY",
  "POSTPROOF_WEBHOOK_SECRET",
  "POSTPROOF_CONTROL_URL",
  "MAILPIT_URL",
] as const;
export type StackVariables = Record<(typeof STACK_VARIABLES)[number], string>;

export const readyLine = (variables: StackVariables) =>
  `ready ${STACK_VARIABLES.map((name) => `${name}=${variables[name]}`).join(" ")}\n`;

export const READY_LINE = new RegExp(
  `ready ${STACK_VARIABLES.map((name) => `${name}=(?<${name}>\\S*)`).join(" ")}\n`,
);

/** A first start may have to fetch PostgreSQL, the inbox and Node.js. */
export const START_TIMEOUT_MS = 600_000;

// This file is two folders deep both as source and in the bundles.
export const COMMAND = join(import.meta.dirname, "../../bin/postproof.js");

export function stackEnvironment({ redirectOrigin, webhookUrl, settings, ...others }: StackOptions) {
  const given = {
    POSTPROOF_REDIRECT_ORIGINS: redirectOrigin?.toString(),
    POSTPROOF_WEBHOOK_URL: webhookUrl,
    // A setting given here works, and a misspelt option is refused by name.
    ...others,
    ...settings,
  };
  // NODE_OPTIONS would load the host app's loaders and agents into the stack.
  return { POSTPROOF_TEST_STACK: JSON.stringify(given), NODE_OPTIONS: "", FORCE_COLOR: "0" };
}
