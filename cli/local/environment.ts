import { isLoopback } from "../../lib/base/loopback.ts";
import { routeSettings } from "../../lib/config/routes.ts";
import { type Environment, isSetting, readDotEnv, readSettingsFile } from "../../lib/config/settings.ts";
import { reportSettings } from "../../lib/providers/settings.ts";

/** Whether the local stack reads this variable. */
export const isLocalSetting = (name: string) => isSetting(name) || name === "MAILPIT_URL";

// Any other name, such as DATABASE_URL, PORT or PUBLIC_URL, may be the host app's own.
const SURELY_OURS = /^(POSTPROOF_|MAIL_FROM$)/;
const LEADS_OUTSIDE = /^POSTPROOF_(ROUTES|WORKER_PORT|DATABASE_|OIDC_)/;
// These only tune a route. Its other settings, future ones too, may lead to a real relay or hold a real password.
const TUNES_A_ROUTE = /^POSTPROOF_(SMTP_CONNECTIONS|SMTP_TIMEOUT_SECONDS|MAILS_PER_SECOND|DKIM_)/;

/** Whether a line of `.env` is meant for Postproof, and can reach nothing beyond this machine's stack. */
function isHarmless(name: string, value = "") {
  const plain = name.replace(/^\w+__/, "").replace(/_FILE$/, "");
  if (!SURELY_OURS.test(plain) || LEADS_OUTSIDE.test(plain)) return false;
  if (plain === "POSTPROOF_WEBHOOK_URL") return isLoopback(URL.parse(value)?.hostname ?? "");
  const isOfRoute =
    plain in routeSettings ||
    `${plain}_FILE` in routeSettings ||
    (plain in reportSettings && name.includes("__"));
  return !isOfRoute || TUNES_A_ROUTE.test(name);
}

/**
 * What `postproof local` runs on: the environment, over the whole of `settingsFile`, over the harmless part of
 * `.env`. That file may be a host app's, with its database, its relay and its port.
 */
export function localEnvironment(settingsFile?: string) {
  const told: Environment = { ...(settingsFile && readSettingsFile(settingsFile)), ...process.env };
  const dotEnv = readDotEnv((name, value) => !(name in told) && isHarmless(name, value));
  const found = Object.entries(dotEnv).filter(([name, value]) => value?.trim() && !(name in told));
  const taken = Object.fromEntries(found.filter(([name, value]) => isHarmless(name, value)));
  // The stack listens on loopback whatever HOST says.
  const leftOut = found.flatMap(([name]) =>
    name in taken || name === "HOST" || !isLocalSetting(name) ? [] : name,
  );
  return { given: { ...taken, ...told }, leftOut };
}

export const leftOutNotice = (names: string[]) =>
  `Left out of .env, since they may be your app's or lead to real services: ${names.join(", ")}.\n` +
  "To use them, add `--settings .env`, or set some in the environment.";
