import { type Environment, settingsSchema } from "../../lib/config/settings.ts";
import { checkDatabase } from "./database.ts";
import { createLookUp } from "./dns.ts";
import type { Finding } from "./finding.ts";
import { checkPublicUrl } from "./public-url.ts";
import { checkRelay } from "./relay.ts";
import { checkSender } from "./sender.ts";
import { checkSettingsAndFiles } from "./settings.ts";

/** Every check that the settings allow, by subject. It changes nothing, and sends no mail. */
export async function examine(
  environment: Environment,
  dnsServer?: string,
): Promise<(Finding & { subject: string })[]> {
  const lookUp = createLookUp(dnsServer);
  const { findings, settings, dkimKey } = checkSettingsAndFiles(environment);
  const databaseUrl = settingsSchema.shape.DATABASE_URL.safeParse(environment.DATABASE_URL?.trim()).data;
  const [database, relay, PUBLIC_URL, sender] = await Promise.all([
    databaseUrl ? checkDatabase(databaseUrl) : undefined,
    settings && checkRelay(settings),
    settings && checkPublicUrl(settings),
    settings && checkSender(settings, lookUp, dkimKey),
  ]);
  return Object.entries({ settings: findings, ...database, relay, PUBLIC_URL, ...sender }).flatMap(
    ([subject, found = []]) => found.map((finding) => ({ subject, ...finding })),
  );
}
