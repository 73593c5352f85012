import { onTestFinished } from "vitest";
import { startRelay } from "../../cli/local/relay.ts";
import { readRouteStates } from "../../lib/deliveries/routes/read.ts";
import { NO_BUDGETS, systemForTest, uniqueEmail } from "./system.ts";

/** A system whose second route, `backup`, has a relay of its own. */
export async function systemWithBackup(settings = {}, options = undefined, backupOptions = undefined) {
  const mails = [];
  const relay = await startRelay((mail) => void mails.push(mail), backupOptions);
  onTestFinished(relay.stop);
  const routes = { POSTPROOF_ROUTES: "default,backup", BACKUP__SMTP_URL: relay.url };
  return {
    system: await systemForTest({ ...NO_BUDGETS, ...routes, ...settings }, options),
    backup: { mails, relay },
  };
}

export const restingRoutes = async ({ runtime }) =>
  (await readRouteStates(runtime.db, ["default", "backup"]))
    .filter(({ rest }) => rest)
    .map(({ name }) => name);

/** Asks for `count` new addresses at once, and gives their request IDs. */
export async function requestMany(system, count, { domain = "example.test", ...more } = {}) {
  const emails = Array.from({ length: count }, () => uniqueEmail().replace("example.test", domain));
  const results = await Promise.all(emails.map((email) => system.request(email, more)));
  return results.map((result) => result.requestId);
}

/** Makes every job due, as if its pause were over. */
export const skipPauses = (system) => system.sql("update postproof_queue.job set start_after = now()");

/** How many events of each `type reason` there are. */
export async function countEvents(system) {
  const rows = await system.sql(
    "select concat_ws(' ', type, reason) as kind, count(*)::int from postproof.history group by 1",
  );
  return Object.fromEntries(rows.map(({ kind, count }) => [kind, count]));
}

/** An attempt's tries and reports, each as `route type reason`. */
export async function stepsOf(system, requestId) {
  const rows = await system.sql(
    `select concat_ws(' ', e.route, e.type, e.reason) as step
     from postproof.history e join postproof.verification_attempts a on a.id = e.attempt_id
     where a.request_id = $1 and e.route is not null and e.type <> 'delivery.claimed' order by e.at, e.id`,
    [requestId],
  );
  return rows.map((row) => row.step);
}
