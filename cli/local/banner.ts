import { settingsSchema } from "../../lib/base/settings.ts";
import type { LocalStack } from "./stack.ts";

/** Where to click. Each entry is a label and its text; one that needs a kept secret uses `stack.memory`. */
async function entries({ variables }: LocalStack): Promise<[string, string][]> {
  return [
    ["Request form", variables.POSTPROOF_URL],
    ["Inbox", variables.MAILPIT_URL || "none: mail goes to SMTP_URL"],
    ["API key", variables.POSTPROOF_API_KEY],
    ["Variables", ".postproof/env, for your app, your tests and the other commands"],
  ];
}

export async function banner(stack: LocalStack) {
  const lines = (await entries(stack)).map(([label, text]) => `  ${label.padEnd(14)}${text}`);
  return `\nPostproof is running.\n\n${lines.join("\n")}\n\nCtrl-C stops it. The data stays in .postproof/.\n`;
}

/** What a shell, `node --env-file` and dotenv all read alike. The user's own settings stay where they are. */
export function environmentFile({ values, variables }: LocalStack, given: Record<string, unknown>) {
  const made = Object.entries(values).filter(([name]) => name in settingsSchema.shape && !given[name]);
  // A host app that loads the file would take these two for its own.
  const { PORT, HOST, ...shared } = { ...Object.fromEntries(made), ...variables } as Record<string, string>;
  return Object.entries(shared)
    .map(([name, value]) => `${name}='${value}'\n`)
    .join("");
}
