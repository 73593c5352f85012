import manifest from "../../package.json" with { type: "json" };
import { OperatorError } from "../base/operator-error.ts";
import type { Sql } from "./database.ts";
import { compatibility } from "./schema/compatibility.ts";

const isOlder = (release: string, than: string) => release.localeCompare(than, "en", { numeric: true }) < 0;

/** Refuses a database that a later release has changed beyond what this one can run on. */
export async function requireRecentRelease(db: Sql): Promise<void> {
  const [{ oldestRelease = manifest.version } = {}] = await db.orm.select().from(compatibility);
  if (isOlder(manifest.version, oldestRelease)) {
    throw new OperatorError(
      `The database needs Postproof ${oldestRelease} or later, and this is ${manifest.version}. Upgrade this installation.`,
    );
  }
}
