import { text } from "node:stream/consumers";
import { COMMAND_LINE } from "../lib/admin/audit.ts";
import { LINK_HOURS, passwordLink } from "../lib/admin/staff/passwords.ts";
import { addStaff, listStaff, removeStaff, resetStaff } from "../lib/admin/staff/staff.ts";
import { OperatorError } from "../lib/base/operator-error.ts";
import { checkSettings, readEnvironment, settingsSchema } from "../lib/config/settings.ts";
import { ROLES } from "../lib/contract/roles.ts";
import type { Database } from "../lib/db/database.ts";
import { withDatabase } from "./with-database.ts";

type Options = { passwordStdin?: boolean };
type Grant = (db: Database, password: string | undefined) => Promise<string | undefined>;

/** Prints the link alone on standard output, so that a script can take it. */
async function grant({ passwordStdin }: Options, write: Grant) {
  if (passwordStdin) {
    const password = (await text(process.stdin)).replace(/[\r\n]+$/, "");
    if (/[\r\n\0]/.test(password)) throw new OperatorError("Give the password as one line of UTF-8 text.");
    await withDatabase((db) => write(db, password));
    return console.error("Done. They can sign in at /admin.");
  }
  const { PUBLIC_URL } = checkSettings(settingsSchema.pick({ PUBLIC_URL: true }), readEnvironment());
  const token = await withDatabase((db) => write(db, undefined));
  console.error(`Give them this link. It sets their password, once, within ${LINK_HOURS} hours.`);
  console.log(passwordLink(PUBLIC_URL, token ?? ""));
}

export function add(email: string, options: Options & { role: string }) {
  const role = ROLES.find((known) => known === options.role.trim().toLowerCase());
  if (!role) throw new OperatorError(`--role is one of ${ROLES.join(", ")}.`);
  return grant(options, (db, password) => addStaff(db, { actor: COMMAND_LINE, email, role, password }));
}

export const reset = (email: string, options: Options) =>
  grant(options, (db, password) => resetStaff(db, { actor: COMMAND_LINE, email, password }));

export async function list() {
  const staff = await withDatabase(listStaff);
  if (staff.length === 0)
    console.error("There is no staff. Add an admin with: postproof staff add EMAIL --role admin");
  for (const { email, role, totp, can_sign_in } of staff) {
    console.log([email, role, can_sign_in ? "active" : "invited", totp ? "TOTP" : "no TOTP"].join("\t"));
  }
}

export async function remove(email: string) {
  await withDatabase((db) => removeStaff(db, { actor: COMMAND_LINE, email }));
  console.log("Removed. Their access has ended.");
}
