import { keepAdmin } from "./admin.ts";
import type { LocalStack } from "./stack.ts";

/** Where to click. Each entry is a label and its text; one that needs a kept secret uses `stack.memory`. */
async function entries({
  variables,
  ownsDatabase,
  previewUrl,
  runtime,
  memory,
}: LocalStack): Promise<[string, string][]> {
  const admin = await keepAdmin(runtime.db, memory);
  return [
    ["Request form", variables.POSTPROOF_URL],
    ["Inbox", variables.MAILPIT_URL || "none: mail leaves by your own route"],
    ["Mail preview", previewUrl ?? "none"],
    ["Console", `${variables.POSTPROOF_URL}/admin`],
    ["  Email", admin.email],
    ["  Password", admin.password],
    ["API key", variables.POSTPROOF_API_KEY],
    ...[...runtime.settings.apps.keys()]
      .slice(1)
      .map((app): [string, string] => [
        `  ${app} `,
        variables[`${app.toUpperCase()}__POSTPROOF_API_KEY`] ?? "",
      ]),
    ["Variables", ".postproof/env, for your app and your tests"],
    ["Database", ownsDatabase ? "a private one in .postproof/" : "DATABASE_URL, in schemas named postproof…"],
  ];
}

export async function banner(stack: LocalStack) {
  const lines = (await entries(stack)).map(([label, text]) => `  ${label.padEnd(14)}${text}`);
  return `\nPostproof is running.\n\n${lines.join("\n")}\n\nCtrl-C stops it. The data stays.\n`;
}

/**
 * What a shell, `node --env-file` and dotenv all read alike. It holds no setting such as DATABASE_URL or PORT,
 * which a host app that loads the file would take for its own.
 */
export const environmentFile = ({ variables }: LocalStack) =>
  Object.entries(variables)
    .map(([name, value]) => `export ${name}='${value}'\n`)
    .join("");
