import pLimit from "p-limit";
import { givenIn } from "../../lib/config/given.ts";
import { readBehind } from "../../lib/config/prefixes.ts";
import { type Environment, type Settings, settingsSchema } from "../../lib/config/settings.ts";
import { openDatabase } from "../../lib/db/database.ts";
import { readWebhookBacklogs } from "../../lib/webhooks/backlog.ts";
import { examineApp, type Means } from "./app.ts";
import { checkDatabase } from "./database.ts";
import { createLookUp } from "./dns.ts";
import type { Finding } from "./finding.ts";
import type { Sending } from "./send.ts";
import { checkSettingsAndFiles } from "./settings.ts";

/** `app` is there where the installation has several, and the finding is about one. */
type Examined = Finding & { subject: string; app?: string };

// Relays allow few connections, and the workers hold some.
const APPS_AT_ONCE = 2;

const hasFault = (findings: Finding[]) => findings.some(({ level }) => level === "fault");

async function examineApps(settings: Settings, hasDatabase: boolean, means: Means): Promise<Examined[]> {
  const db = hasDatabase ? openDatabase(settings.DATABASE_URL) : undefined;
  try {
    const backlogs = db && (await readWebhookBacklogs(db));
    const ofApps = await pLimit(APPS_AT_ONCE).map(settings.apps.values(), async (app) => {
      const found = await examineApp(app, settings, { ...means, db, backlogs });
      return settings.apps.size > 1 ? found.map((finding) => ({ app: app.name, ...finding })) : found;
    });
    return ofApps.flat();
  } finally {
    await db?.close();
  }
}

/** Every check that the settings allow, by subject. It changes nothing, and sends mail only with `sending`. */
export async function examine(
  environment: Environment,
  dnsServer?: string,
  sending?: Sending,
): Promise<Examined[]> {
  const lookUp = createLookUp(dnsServer);
  const { findings, settings, routes } = checkSettingsAndFiles(environment);
  const { data } = readBehind("", settingsSchema.pick({ DATABASE_URL: true }).shape, givenIn(environment));
  const database = data && (await checkDatabase(data.DATABASE_URL));
  const hasDatabase = database !== undefined && !hasFault(database.database);
  const means = { lookUp, routes, sending: hasFault(findings) ? undefined : sending };
  return [
    ...Object.entries({ settings: findings, ...database }).flatMap(([subject, found = []]) =>
      found.map((finding) => ({ subject, ...finding })),
    ),
    ...(settings ? await examineApps(settings, hasDatabase, means) : []),
  ];
}
