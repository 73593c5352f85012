import { listKeys } from "../../lib/api-keys/keys.ts";
import { type App, ownSettings } from "../../lib/config/apps.ts";
import { prefixOf } from "../../lib/config/prefixes.ts";
import type { Route } from "../../lib/config/routes.ts";
import type { Settings } from "../../lib/config/settings.ts";
import type { Sql } from "../../lib/db/database.ts";
import { readRoutesOfApps } from "../../lib/history/installation.ts";
import { readDkimKey } from "../../lib/providers/dkim.ts";
import type { LookUp } from "./dns.ts";
import { type Finding, warning } from "./finding.ts";
import { checkPublicUrl } from "./public-url.ts";
import { checkRoute, judgeRest, titleOf } from "./routes.ts";
import { type Sending, sendTestMail } from "./send.ts";
import { checkSender } from "./sender.ts";
import { judgeWebhook, type WebhookBacklogs } from "./webhook.ts";

/** `routes` are those that can be opened. `db` and `backlogs` are absent where the database is not sound. */
export type Means = {
  lookUp: LookUp;
  routes: Route[];
  db?: Sql;
  backlogs?: WebhookBacklogs;
  sending?: Sending;
};

async function examineRoute(route: Route, settings: Settings, { db, sending }: Means) {
  const checked = await checkRoute(route, settings);
  const sent = sending && (await sendTestMail(route, settings, sending, db));
  const isTaken = sent?.isTaken ?? false;
  const refusals = isTaken
    ? []
    : [...(sent?.findings ?? []), ...checked].filter(({ level }) => level === "fault");
  const warnings = checked.filter(({ level }) => level === "warning");
  // A real mail shows more than a check can, so its word comes first.
  if (refusals[0]) return [refusals[0], ...warnings];

  const app = settings.defaultApp.name;
  const states = db ? (await readRoutesOfApps(db, settings, [app]))(app) : [];
  const rest = states.find(({ name }) => name === route.name)?.rest;
  const rests = rest ? [judgeRest(route, titleOf(route, settings), rest, isTaken)] : [];
  // That a route answers is nothing to report as ok while it refuses mail.
  const passed = isTaken || rests.length === 0 ? checked.filter(({ level }) => level === "ok") : [];
  return [...passed, ...warnings, ...(sent?.findings ?? []), ...rests];
}

async function checkKeys(db: Sql, { name, POSTPROOF_PUBLIC_REQUESTS }: App) {
  const canAsk = (await listKeys(db)).some(
    ({ app, scopes, revokedAt }) => app === name && !revokedAt && (scopes?.includes("verify") ?? true),
  );
  if (canAsk || POSTPROOF_PUBLIC_REQUESTS) return [];
  return [warning("No key of this app can ask for a mail.", `Run: postproof keys create NAME --app ${name}`)];
}

/** Names each setting as the operator writes it for this app. One that it inherits keeps its plain name. */
function withOwnNames(app: App, finding: Finding): Finding {
  const rename = (text: string) =>
    text.replace(/\b[A-Z]+_[A-Z_]+\b/g, (name) =>
      name in ownSettings || app.written.includes(name) ? prefixOf(app.name) + name : name,
    );
  const text = rename(finding.text);
  return finding.level === "ok" ? { ...finding, text } : { ...finding, text, fix: rename(finding.fix) };
}

/** The findings on one app, by subject. */
export async function examineApp(app: App, installation: Settings, means: Means) {
  // As if it were the only app, so that each route is tried with its sender and greeting.
  const settings = { ...installation, apps: new Map([[app.name, app]]), defaultApp: app };
  const routes = app.routes.filter((route) => means.routes.includes(route));
  const dkimKeys = routes.flatMap((route) => readDkimKey(route, app) ?? []);
  const [keys, relay, PUBLIC_URL, sender] = await Promise.all([
    means.db && installation.apps.size > 1 ? checkKeys(means.db, app) : [],
    Promise.all(routes.map((route) => examineRoute(route, settings, means))),
    checkPublicUrl(settings),
    checkSender(app, means.lookUp, dkimKeys),
  ]);
  const webhook = means.backlogs && judgeWebhook(app, means.backlogs);
  return Object.entries({ keys, webhook, relay: relay.flat(), PUBLIC_URL, ...sender }).flatMap(
    ([subject, found = []]) => found.map((finding) => ({ subject, ...withOwnNames(app, finding) })),
  );
}
