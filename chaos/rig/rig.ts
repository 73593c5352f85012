import { randomBytes } from "node:crypto";
import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Budgets, FILES, type Setup } from "../checker/history.ts";
import { APPS, FIRST_APP, settingsOfApps } from "./apps.ts";
import { startDatabase } from "./database.ts";
import { type Command, runCommand, startRole } from "./process.ts";
import { startProxy } from "./proxy.ts";
import { openRecorder } from "./recorder.ts";
import { startRoutes } from "./routes.ts";
import { startWebhookEndpoint } from "./webhook-endpoint.ts";

export type Rig = Awaited<ReturnType<typeof startRig>>;

export type RigOptions = {
  seed: number;
  /** Where the evidence goes. */
  folder: string;
  /** The command to run, where it is not the built one. */
  script?: string;
  webs?: number;
  workers?: number;
  publicMail: number;
  /** How far away the database is, each way. */
  delayMs?: number;
};

const BUILT_COMMAND = join(import.meta.dirname, "../../bin/postproof.js");

function settingsOf({ resendPolicy, budgets }: Setup) {
  return {
    SMTP_USER: "acme",
    SMTP_PASSWORD: "the-relay-password",
    POSTPROOF_SECRET: `the-server-secret-${randomBytes(16).toString("hex")}`,
    POSTPROOF_TRUSTED_PROXIES: "1",
    POSTPROOF_RESEND_POLICY: resendPolicy,
    POSTPROOF_LIMIT_MAIL_PER_ADDRESS: `${budgets.mail}/24h`,
    POSTPROOF_LIMIT_MAIL_PER_INBOX: `${budgets.inbox}/24h`,
    POSTPROOF_LIMIT_RESEND: `${budgets.resend}/24h`,
    POSTPROOF_LIMIT_CODE_PER_ADDRESS: `${budgets.code}/24h`,
    POSTPROOF_LIMIT_REQUEST_PER_IP: `${budgets.requestPerIp}/24h`,
    POSTPROOF_LIMIT_CONFIRM_PER_IP: `${budgets.confirmPerIp}/24h`,
    POSTPROOF_LIMIT_PUBLIC_MAIL: `${budgets.publicMail}/24h`,
  };
}

/** Real processes of the product, and all that they talk to, on loopback. `running` ends them. */
export async function startRig(running: AsyncDisposableStack, options: RigOptions) {
  const { seed, folder, script = BUILT_COMMAND, webs = 2, workers = 3, publicMail, delayMs } = options;
  const hold = <Part extends { stop(): Promise<unknown> }>(part: Part) =>
    running.adopt(part, async () => void (await part.stop()));

  const { note } = hold(openRecorder(folder));
  const budgets: Budgets = {
    mail: 5,
    inbox: 7,
    resend: 3,
    code: 5,
    requestPerIp: 10,
    confirmPerIp: 10,
    publicMail,
  };
  const setup: Setup = {
    is: "setup",
    seed,
    resendPolicy: seed % 2 ? "keep" : "supersede",
    budgets,
    apps: APPS,
  };
  note(setup);

  const database = hold(await startDatabase());
  const network = hold(await startProxy(database.primary().url, { delayMs }));
  const routes = hold(await startRoutes(workers, folder, note));
  const endpoints = await Promise.all(APPS.map((app) => startWebhookEndpoint(app, note).then(hold)));
  const env = {
    ...settingsOf(setup),
    NODE_COMPILE_CACHE: join(folder, "compile-cache"),
    DATABASE_URL: network.url,
    ...routes.settings[0],
    ...settingsOfApps(endpoints),
  };
  // Run in the evidence folder, where no .env can add settings.
  const command = (more = {}): Command => ({ script, cwd: folder, env: { ...env, ...more } });
  await runCommand(command(), "migrate");
  await database.query(await readFile(join(import.meta.dirname, "witness.sql"), "utf8"));
  const createKey = (name: string, app: string) =>
    runCommand(command(), "keys", "create", name, "--app", app);
  const [bystanderApiKey, ...keys] = await Promise.all([
    createKey("bystander", FIRST_APP.name),
    ...APPS.map(({ name }) => createKey(`host-${name}`, name)),
  ]);

  const log = running.use(await open(join(folder, FILES.logs), "a"));
  const start = async (role: "web" | "worker", index: number, more = {}) =>
    hold(await startRole(role, `${role} ${index + 1}`, command(more), log.fd, note));
  const [webRoles, workerRoles] = await Promise.all([
    Promise.all(Array.from({ length: webs }, (_, index) => start("web", index))),
    // Three time zones, which must make no difference.
    Promise.all(
      routes.settings.map((settings, index) =>
        start("worker", index, { ...settings, TZ: ["UTC", "Asia/Kathmandu", "America/Adak"][index] }),
      ),
    ),
  ]);
  return {
    seed,
    folder,
    note,
    database,
    network,
    routes,
    endpoints,
    apiKeys: new Map(APPS.map(({ name }, index) => [name, keys[index]])),
    bystanderApiKey,
    webs: webRoles,
    workers: workerRoles,
  };
}
