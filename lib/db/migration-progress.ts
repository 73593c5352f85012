import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { migrations } from "./require-migrated.ts";

const STILL_AT_MS = 5000;

/** A logger for drizzle that names each step of an upgrade as it begins, and again while it lasts. */
export function showProgress(say: (line: string) => void) {
  const journal = readFileSync(join(migrations.migrationsFolder, "meta/_journal.json"), "utf8");
  const { entries }: { entries: { tag: string }[] } = JSON.parse(journal);
  const firstStatements = readMigrationFiles(migrations).map((file) => file.sql[0]);
  let first: number | undefined;
  let ticking: NodeJS.Timeout | undefined;

  return {
    logQuery(query: string) {
      const index = firstStatements.indexOf(query);
      if (index < 0) return;
      first ??= index;
      // An empty database is done in a moment.
      if (first === 0) return;
      const step = `Step ${index - first + 1} of ${entries.length - first}`;
      say(`${step}: ${entries[index]?.tag.replace(/^\d+_/, "").replaceAll("_", " ")}`);
      const startedAt = performance.now();
      clearInterval(ticking);
      ticking = setInterval(
        () => say(`${step} has run for ${Math.round((performance.now() - startedAt) / 1000)} s.`),
        STILL_AT_MS,
      );
    },
    [Symbol.dispose]: () => clearInterval(ticking),
  };
}
