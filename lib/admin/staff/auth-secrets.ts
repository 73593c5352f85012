import { and, eq } from "drizzle-orm";
import { keyedDigest } from "../../base/keyed-digest.ts";
import type { Settings } from "../../config/settings.ts";
import { staffSecondFactors } from "../../db/schema/staff.ts";
import type { Services } from "../../services.ts";

/** Better Auth's secrets, newest first. A version is derived from its secret, since places in the list shift. */
export const authSecrets = (settings: Settings) =>
  [...new Set(settings.POSTPROOF_SECRET)].map((secret) => ({
    version: Number.parseInt(keyedDigest(secret, "staff:version").slice(0, 8), 16),
    value: keyedDigest(secret, "staff:first") + keyedDigest(secret, "staff:second"),
  }));

/** Moves second factors under the newest secret, so that dropping an older one locks nobody out. */
export async function reencryptSecondFactors({ db, settings }: Services) {
  const secrets = authSecrets(settings);
  const [currentVersion = 0, ...older] = secrets.map(({ version }) => version);
  if (older.length === 0) return;
  const rows = await db.orm.select().from(staffSecondFactors);
  if (rows.length === 0) return;

  const { parseEnvelope, symmetricDecrypt, symmetricEncrypt } = await import("better-auth/crypto");
  const key = { currentVersion, keys: new Map(secrets.map(({ version, value }) => [version, value])) };
  const renew = async (data: string) =>
    older.includes(parseEnvelope(data)?.version ?? -1)
      ? symmetricEncrypt({ key, data: await symmetricDecrypt({ key, data }) })
      : data;
  for (const { id, secret, backupCodes } of rows) {
    // The condition keeps a backup code that is spent meanwhile from coming back.
    await db.orm
      .update(staffSecondFactors)
      .set({ secret: await renew(secret), backupCodes: await renew(backupCodes) })
      .where(and(eq(staffSecondFactors.id, id), eq(staffSecondFactors.backupCodes, backupCodes)));
  }
}
