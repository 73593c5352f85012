import { givenIn } from "../../lib/config/given.ts";
import { readBehind } from "../../lib/config/prefixes.ts";
import type { Route } from "../../lib/config/routes.ts";
import { type Environment, type Settings, settingsSchema } from "../../lib/config/settings.ts";
import { openDatabase, type Sql } from "../../lib/db/database.ts";
import { readRouteStates } from "../../lib/deliveries/routes/read.ts";
import { checkDatabase } from "./database.ts";
import { createLookUp } from "./dns.ts";
import type { Finding } from "./finding.ts";
import { checkPublicUrl } from "./public-url.ts";
import { checkRoute, judgeRest, titleOf } from "./routes.ts";
import { type Sending, sendTestMail } from "./send.ts";
import { checkSender } from "./sender.ts";
import { checkSettingsAndFiles } from "./settings.ts";
import { checkWebhook } from "./webhook.ts";

const hasFault = (findings: Finding[]) => findings.some(({ level }) => level === "fault");

async function examineRoute(
  route: Route,
  settings: Settings,
  db: Sql | undefined,
  sending: Sending | undefined,
) {
  const checked = await checkRoute(route, settings);
  const sent = sending && (await sendTestMail(route, settings, sending, db));
  const isTaken = sent?.isTaken ?? false;
  const refusals = isTaken
    ? []
    : [...(sent?.findings ?? []), ...checked].filter(({ level }) => level === "fault");
  const warnings = checked.filter(({ level }) => level === "warning");
  // A real mail shows more than a check can, so its word comes first.
  if (refusals[0]) return [refusals[0], ...warnings];

  const [state] = db ? await readRouteStates(db, [route.name]) : [];
  const rests = state?.rest ? [judgeRest(route, titleOf(route, settings), state.rest, isTaken)] : [];
  // That a route answers is nothing to report as ok while it refuses mail.
  const passed = isTaken || rests.length === 0 ? checked.filter(({ level }) => level === "ok") : [];
  return [...passed, ...warnings, ...(sent?.findings ?? []), ...rests];
}

/** The checks that read the database, where that is sound. */
async function examineDelivery(settings: Settings, routes: Route[], hasDatabase: boolean, sending?: Sending) {
  const db = hasDatabase ? openDatabase(settings.DATABASE_URL) : undefined;
  try {
    const [webhook, ...ofRoutes] = await Promise.all([
      db && checkWebhook(db, settings),
      ...routes.map((route) => examineRoute(route, settings, db, sending)),
    ]);
    return { webhook, relay: ofRoutes.flat() };
  } finally {
    await db?.close();
  }
}

/** Every check that the settings allow, by subject. It changes nothing, and sends mail only with `sending`. */
export async function examine(
  environment: Environment,
  dnsServer?: string,
  sending?: Sending,
): Promise<(Finding & { subject: string })[]> {
  const lookUp = createLookUp(dnsServer);
  const { findings, settings, routes, dkimKeys } = checkSettingsAndFiles(environment);
  const databaseUrl = readBehind("", settingsSchema.pick({ DATABASE_URL: true }).shape, givenIn(environment))
    .data?.DATABASE_URL;
  const database = databaseUrl ? await checkDatabase(databaseUrl) : undefined;
  const hasDatabase = database !== undefined && !hasFault(database.database);
  const [delivery, PUBLIC_URL, sender] = await Promise.all([
    settings && examineDelivery(settings, routes, hasDatabase, hasFault(findings) ? undefined : sending),
    settings && checkPublicUrl(settings),
    settings && checkSender(settings, lookUp, dkimKeys),
  ]);
  return Object.entries({ settings: findings, ...database, ...delivery, PUBLIC_URL, ...sender }).flatMap(
    ([subject, found = []]) => found.map((finding) => ({ subject, ...finding })),
  );
}
