import { listKeys } from "../lib/api-keys/keys.ts";
import { DEFAULT_APP } from "../lib/base/caller.ts";
import { formatDuration } from "../lib/base/durations.ts";
import { OperatorError } from "../lib/base/operator-error.ts";
import { SETTING_OF_KIND } from "../lib/budgets/kinds.ts";
import { givenIn, readText } from "../lib/config/given.ts";
import { NAME, prefixOf } from "../lib/config/prefixes.ts";
import { routeNames } from "../lib/config/routes.ts";
import { readAppNames, readEnvironment, settingsSchema } from "../lib/config/settings.ts";
import type { Diagnosis } from "../lib/contract/diagnosis.ts";
import { MAX_SEARCH_LENGTH } from "../lib/contract/states.ts";
import type { Database } from "../lib/db/database.ts";
import { routes } from "../lib/db/schema/routes.ts";
import type { Refusal } from "../lib/history/search/refusals.ts";
import { search } from "../lib/history/search/search.ts";
import { readStory, type Story } from "../lib/history/story.ts";
import type { UserView } from "../lib/history/users.ts";
import { withDatabase } from "./with-database.ts";

const MAX_STORIES = 10;

/** `trace` needs only DATABASE_URL. Beside the settings, it finds apps by their keys, and routes by what workers stored. */
async function routingOf(db: Database) {
  const given = givenIn(readEnvironment());
  const stored = await db.orm.select({ name: routes.name }).from(routes).orderBy(routes.name);
  const used = stored.filter(({ name }) => NAME.test(name));
  const routesOf = (app: string) =>
    routeNames
      .safeParse(given[`${prefixOf(app)}POSTPROOF_ROUTES`] || given.POSTPROOF_ROUTES || "")
      .data?.map((name) => ({ name })) ?? used;
  const limitsOf = (app: string) =>
    Object.fromEntries(
      Object.values(SETTING_OF_KIND).map((name) => [
        name,
        settingsSchema.shape[name].safeParse(given[prefixOf(app) + name] || given[name]).data,
      ]),
    );
  const names = [...readAppNames(given), ...(await listKeys(db)).map(({ app }) => app)];
  const apps = new Map(names.map((app) => [app, { routes: routesOf(app), ...limitsOf(app) }]));
  const all = new Set([...apps.values()].flatMap((app) => app.routes.map(({ name }) => name)));
  const secrets = settingsSchema.shape.POSTPROOF_SECRET.safeParse(
    readText("POSTPROOF_SECRET", given).text,
  ).data;
  return { apps, routes: [...all].map((name) => ({ name })), POSTPROOF_SECRET: secrets };
}

async function read(db: Database, q: string) {
  const installation = { db, settings: await routingOf(db) };
  const apps = [...installation.settings.apps.keys()];
  const { rows, refusals, users, refusal_leads, next_cursor } = await search(installation, apps, { q });
  const newestOfEach = [...Map.groupBy(rows, (row) => row.verification_id).values()].flatMap(
    ([row]) => row ?? [],
  );
  const stories = await Promise.all(
    newestOfEach.slice(0, MAX_STORIES).map((row) => readStory(installation, apps, row.id)),
  );
  const more = next_cursor !== null || newestOfEach.length > MAX_STORIES;
  return {
    verifications: stories.filter((story) => story !== undefined),
    refusals,
    users,
    refusal_leads,
    more,
  };
}

const diagnosisLines = ({ title, explanation, next_step, reply }: Diagnosis) => [
  title,
  `  ${explanation}`,
  `  Next step: ${next_step}`,
  `  Reply: ${reply}`,
];

const columns = (...cells: (string | null | false)[]) => cells.filter(Boolean).join("  ");

const appCell = (app: string) => app !== DEFAULT_APP && `app ${app}`;

const addressLine = ({ masked_email, source, verified_at }: UserView) =>
  `  The user's address: ${masked_email}, ${source}, verified at ${verified_at}`;

function storyLines({ diagnosis, masked_email, verification, user, attempts, timeline, suppression }: Story) {
  return [
    ...diagnosisLines(diagnosis),
    "",
    columns(
      masked_email,
      appCell(verification.app),
      verification.purpose,
      verification.user_id && `user ${verification.user_id}`,
      `verification ${verification.id}`,
    ),
    ...(user?.source ? [addressLine(user)] : []),
    ...(suppression ? [`  Suppressed until ${suppression.until}: ${suppression.reason}`] : []),
    ...attempts.map(({ attempt_number, status, id, request_id, outbox, diagnosis: own }) =>
      columns(`  #${attempt_number}`, status, `attempt ${id}`, request_id, `tries ${outbox.tries}`, own.code),
    ),
    "",
    ...timeline.flatMap((step) => [
      columns(
        `  ${step.at}`,
        (step.gap_seconds === null ? "" : `+${formatDuration(step.gap_seconds)}`).padStart(8),
        step.attempt_number ? `#${step.attempt_number}` : "  ",
        `${step.type}${step.reason ? ` (${step.reason})` : ""}`.padEnd(36),
        step.correlation_id,
        step.route && `route ${step.route}`,
      ),
      ...(step.detail ? [`${" ".repeat(44)}${step.detail}`] : []),
    ]),
  ];
}

const refusalLines = ({ diagnosis, at, app, masked_email, correlation_id }: Refusal) => [
  ...diagnosisLines(diagnosis),
  columns(`  Refused at ${at}`, masked_email, appCell(app), correlation_id),
];

export async function trace(typed: string, { json }: { json?: boolean }) {
  if (!typed.trim() || typed.length > MAX_SEARCH_LENGTH) {
    throw new OperatorError(
      `Give an ID, a user ID or an address of at most ${MAX_SEARCH_LENGTH} characters.`,
    );
  }
  const { refusal_leads: refusalLeads, ...found } = await withDatabase((db) => read(db, typed));
  const [refused, stories] = [found.refusals.map(refusalLines), found.verifications.map(storyLines)];
  const blocks = refusalLeads ? [...refused, ...stories] : [...stories, ...refused];
  blocks.push(...found.users.map((user) => [`User ${user.user_id} has no mail.`, addressLine(user)]));
  if (json) console.log(JSON.stringify(found, null, 2));
  if (blocks.length === 0) {
    throw new OperatorError(
      "Nothing matches. The request may never have arrived, or it was purged or erased.",
    );
  }
  if (json) return;
  console.log(blocks.map((lines) => lines.join("\n")).join(`\n\n${"─".repeat(80)}\n\n`));
  if (found.more) console.error("\nThese are the newest matches. The console lists the rest.");
}
