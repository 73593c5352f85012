import { text } from "node:stream/consumers";
import { COMMAND_LINE } from "../lib/admin/audit.ts";
import { checkLimit } from "../lib/admin/staff/access.ts";
import { LINK_HOURS, passwordLink } from "../lib/admin/staff/passwords.ts";
import { addStaff, changeRole, listStaff, removeStaff, resetStaff } from "../lib/admin/staff/staff.ts";
import { OperatorError } from "../lib/base/operator-error.ts";
import { splitList } from "../lib/config/setting-types.ts";
import { checkSettings, readAppNames, readEnvironment, settingsSchema } from "../lib/config/settings.ts";
import { describeAccess, ROLES } from "../lib/contract/roles.ts";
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

type AccessOptions = { role?: string; app?: string; allApps?: boolean };

function roleOf(typed: string) {
  const role = ROLES.find((known) => known === typed.trim().toLowerCase());
  if (!role) throw new OperatorError(`--role is one of ${ROLES.join(", ")}.`);
  return role;
}

function limitOf({ app, allApps }: AccessOptions) {
  if (app === undefined) return allApps ? null : undefined;
  if (allApps) throw new OperatorError("Give --app or --all-apps, not both.");
  return checkLimit(splitList(app), readAppNames());
}

export function add(email: string, options: Options & AccessOptions & { role: string }) {
  const person = { actor: COMMAND_LINE, email, role: roleOf(options.role), apps: limitOf(options) };
  return grant(options, (db, password) => addStaff(db, { ...person, password }));
}

export async function change(email: string, options: AccessOptions) {
  const [role, apps] = [options.role === undefined ? undefined : roleOf(options.role), limitOf(options)];
  if (!role && apps === undefined) throw new OperatorError("Give --role, --app or --all-apps.");
  await withDatabase((db) => changeRole(db, { actor: COMMAND_LINE, email, role, apps }));
  console.log("Changed. It holds from their next call.");
}

export const reset = (email: string, options: Options) =>
  grant(options, (db, password) => resetStaff(db, { actor: COMMAND_LINE, email, password }));

export async function list() {
  const staff = await withDatabase(listStaff);
  if (staff.length === 0)
    console.error("There is no staff. Add an admin with: postproof staff add EMAIL --role admin");
  for (const { email, totp, state, ...access } of staff) {
    console.log([email, describeAccess(access), state, totp ? "TOTP" : "no TOTP"].join("\t"));
  }
}

export async function remove(email: string) {
  await withDatabase((db) => removeStaff(db, { actor: COMMAND_LINE, email }));
  console.log("Removed. Their access has ended.");
}
