import { randomBytes } from "node:crypto";
import { COMMAND_LINE } from "../../lib/admin/audit.ts";
import { addStaff, listStaff, resetStaff } from "../../lib/admin/staff/staff.ts";
import type { Database } from "../../lib/db/database.ts";
import type { Memory } from "./data-folder.ts";

const email = "admin@postproof.test";

/** The local stack's sign-in to the console, with a password made for this folder. */
export async function keepAdmin(db: Database, memory: Memory) {
  const exists = (await listStaff(db)).some((person) => person.email === email);
  async function make() {
    const person = { actor: COMMAND_LINE, email, password: randomBytes(12).toString("hex") };
    await (exists ? resetStaff(db, person) : addStaff(db, { ...person, role: "admin" }));
    return person.password;
  }
  return { email, password: await memory.keep("admin-password", make, () => exists) };
}
