import { outcomeOf, type SetOutcome } from "../../lib/verifications/set-users.ts";
import { dateOptions } from "./dates.ts";
import { type ImportOptions, importedCount, type Outcome, runImport } from "./run.ts";
import { createUserReader, USER_COLUMNS, type UserColumn, type UserRow } from "./user-rows.ts";

export async function importUsers(path: string, options: ImportOptions & Parameters<typeof dateOptions>[0]) {
  const dates = dateOptions(options);
  const outcomes: Record<SetOutcome, Outcome> = {
    set: { count: importedCount(options) },
    unchanged: { count: "Already there" },
    kept: {
      count: "Kept another address",
      remark: "the user keeps another address, as this row has no later date",
    },
  };
  let undated = 0;

  await runImport<UserColumn, UserRow>(path, options, {
    action: "users.import",
    columns: USER_COLUMNS,
    start: ({ runtime: { operations }, caller, table, say }) => ({
      read: createUserReader(table, dates, say),
      store: (rows) =>
        Promise.all(
          rows.map(async (row) => {
            const call = { ...row, caller, onlyIfLater: true };
            const outcome = options.dryRun
              ? outcomeOf(call, await operations.readUser(call))
              : (await operations.setUser(call)).outcome;
            if (outcome === "set" && !row.verifiedAt) undated++;
            return outcomes[outcome];
          }),
        ),
    }),
  });
  if (undated > 0) console.log(`Rows without a date count as verified now: ${undated}`);
}
