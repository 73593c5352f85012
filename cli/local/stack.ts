import { join } from "node:path";
import { COMMAND_LINE } from "../../lib/admin/audit.ts";
import { addStaff } from "../../lib/admin/staff/staff.ts";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { givenIn, isGiven } from "../../lib/config/given.ts";
import { routeNames } from "../../lib/config/routes.ts";
import { type Environment, isSetting, readSettings } from "../../lib/config/settings.ts";
import { DEFAULT_ROUTE } from "../../lib/contract/route-reasons.ts";
import { migrate } from "../../lib/db/migrate.ts";
import { createRuntime } from "../../lib/runtime.ts";
import type { StackVariables } from "../../lib/testing/stack-process.ts";
import { createWeb } from "../../server/main.ts";
import { defaultsOfApps, variablesOfApps } from "./apps.ts";
import { startControl } from "./control.ts";
import { forgetful, type Memory, randomSecret } from "./data-folder.ts";
import { expireNow } from "./expire-now.ts";
import { startMailPath } from "./mail-path.ts";
import { startMailPreview } from "./mail-preview.ts";
import { LOOPBACK } from "./ports.ts";
import { keepDatabase, startPostgres } from "./postgres.ts";
import { holdWebPort } from "./web-port.ts";
import { startWorkerSwitch } from "./worker-switch.ts";

export type LocalStack = Awaited<ReturnType<typeof startStack>>;

/** Where a lasting stack keeps its data. A stack without one is thrown away, and stays off the usual ports. */
type Home = Memory & { path: string };

type StackParts = { home?: Home; backupRoute?: boolean };

/** Whether the route `default` is in use and has no relay or API yet. Naming a provider alone gives it none. */
const needsRelay = (given: Environment) =>
  routeNames.safeParse(given.POSTPROOF_ROUTES).data?.includes(DEFAULT_ROUTE) &&
  !Object.keys(given).some((name) => /^(SMTP_URL|POSTPROOF_MAIL_API_(KEY|URL))(_FILE)?$/.test(name));

/** Starts what `given` does not bring, then web and worker. Each part that starts is added to `running`. */
export async function startStack(
  running: AsyncDisposableStack,
  environment: Environment,
  options: StackParts = {},
) {
  const { home, backupRoute } = options;
  const given = givenIn(environment);
  const memory = home ?? forgetful;
  const hold = async <Part extends { stop(): unknown }>(starting: Promise<Part>) =>
    running.adopt(await starting, async (part) => void (await part.stop()));

  const defaults = {
    ...(await defaultsOfApps(given, memory)),
    PORT: home ? "3000" : "0",
    POSTPROOF_SECRET: await memory.keep("secret", randomSecret),
    POSTPROOF_TRUSTED_PROXIES: "none",
  };
  const chosen = {
    ...Object.fromEntries(Object.entries(defaults).filter(([name]) => !isGiven(name, given))),
    ...given,
    HOST: LOOPBACK,
  };
  // A wrong setting is reported before anything slow starts.
  const SMTP_URL = needsRelay(given) ? `smtp://${LOOPBACK}` : undefined;
  if (backupRoute && (!SMTP_URL || given.POSTPROOF_ROUTES)) {
    throw new OperatorError("`backupRoute` needs the stack's own inbox. Leave out the routes of your own.");
  }
  const hasDatabase = isGiven("DATABASE_URL", given);
  const publicUrlOr = (url: string) => (isGiven("PUBLIC_URL", given) ? {} : { PUBLIC_URL: url });
  const { PORT } = readSettings({
    DATABASE_URL: hasDatabase ? undefined : "postgres://",
    SMTP_URL,
    ...publicUrlOr(`http://${LOOPBACK}`),
    ...chosen,
  });
  const web = await hold(holdWebPort(PORT, { mayDiffer: !given.PORT }));
  const url = `http://${LOOPBACK}:${web.port}`;

  const postgres = hasDatabase
    ? undefined
    : await hold(startPostgres(home && { folder: join(home.path, "postgres") }));
  const mail = SMTP_URL
    ? await hold(startMailPath(home && { folder: join(home.path, "inbox"), usualPort: 8025 }))
    : undefined;
  const backup = backupRoute && {
    POSTPROOF_ROUTES: `${DEFAULT_ROUTE},backup`,
    BACKUP__SMTP_URL: mail?.inbox.smtpUrl,
  };
  const values: Environment = {
    DATABASE_URL: postgres?.url,
    SMTP_URL: mail?.relay.url,
    ...backup,
    ...publicUrlOr(url),
    ...chosen,
    PORT: String(web.port),
  };
  const settings = readSettings(values);

  await migrate(settings.DATABASE_URL);
  const runtime = running.adopt(await createRuntime(settings), (runtime) => runtime.close());
  const ofApps = await variablesOfApps(runtime, memory);
  const { POSTPROOF_API_KEY: apiKey = "" } = ofApps;
  const worker = await hold(startWorkerSwitch(runtime));
  web.serve(await createWeb(runtime));
  // Its calls in hand must end before the database does.
  running.defer(web.stop);
  const preview = home && (await hold(startMailPreview(settings, 8026)));
  const control = await hold(
    startControl({
      apiKey,
      relay: mail?.relay,
      expire: (attemptId) => expireNow(runtime.db, attemptId),
      addStaff: (person) => addStaff(runtime.db, { ...person, actor: COMMAND_LINE }),
      setWorker: worker.setRunning,
    }),
  );

  return {
    runtime,
    memory,
    /** The settings as text. */
    values: Object.fromEntries(Object.entries(values).filter(([name]) => isSetting(name))),
    previewUrl: preview?.url,
    ownsDatabase: Boolean(postgres),
    /** For the host app and its tests. */
    variables: {
      POSTPROOF_URL: url,
      ...ofApps,
      POSTPROOF_CONTROL_URL: control.url,
      POSTPROOF_TEST_SMTP_URL: mail?.relay.url ?? "",
      POSTPROOF_TEST_DATABASE_URL: postgres ? await keepDatabase(postgres, "app") : "",
      MAILPIT_URL: mail?.inbox.url ?? given.MAILPIT_URL?.trim() ?? "",
    } as StackVariables,
    crashed: Promise.race([postgres, mail?.inbox].flatMap((service) => service?.crashed ?? [])),
  };
}
