import { expect, test } from "vitest";
import { addStaff, changeRole, listStaff, removeStaff, resetStaff } from "../../lib/admin/staff/staff.ts";
import { runCommand } from "../support/command.ts";
import { newStaff } from "../support/console.ts";
import { systemForFile } from "../support/system.ts";

const system = await systemForFile({}, { worker: false });
const { db } = system.runtime;
const admins = async () =>
  (await listStaff(db)).filter(({ role, apps, state }) => role === "admin" && !apps && state === "active");

const demote = (db, change) => changeRole(db, { ...change, role: "viewer" });
const limit = (db, change) => changeRole(db, { ...change, apps: ["default"] });
const CHANGES = [demote, limit, removeStaff, resetStaff];

test("of two admins who end each other's access at once, one remains", async () => {
  await newStaff(system, "admin");
  for (const [first, second] of CHANGES.flatMap((one) => CHANGES.map((other) => [one, other]))) {
    const [[{ email: a }], b] = [await admins(), await newStaff(system, "admin")];
    const results = await Promise.allSettled([
      first(db, { actor: a, email: b }),
      second(db, { actor: b, email: a }),
    ]);
    expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
      expect.stringContaining("no admin"),
    ]);
    expect(await admins()).toHaveLength(1);
  }
});

test("the last admin stays, whoever is only invited, and the command is their way back in", async () => {
  const [{ email }] = await admins();
  await addStaff(db, { actor: email, email: "invited@staff.test", role: "admin" });
  for (const change of CHANGES) {
    await expect(change(db, { actor: email, email: email.toUpperCase() })).rejects.toThrow(
      "Ask another admin",
    );
  }
  const staff = (...args) => runCommand(["staff", ...args], system.environment);
  expect(await staff("remove", email)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no admin"),
  });
  expect((await staff("reset", email)).stdout).toContain("set-password#");
  expect((await staff("remove", email)).code).toBe(1);
});
