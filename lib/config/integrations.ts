import { z } from "zod";
import { reportSettings } from "../providers/settings.ts";
import { signingSecrets } from "./secret-types.ts";
import { endpointUrl, listOf, wholeNumber } from "./setting-types.ts";

const files = listOf("a file's path", (path) => path);

/** What joins Postproof to the host app and to the mail provider. */
export const integrationSettings = {
  POSTPROOF_WEBHOOK_URL: endpointUrl.optional(),
  POSTPROOF_WEBHOOK_SECRET: signingSecrets,
  POSTPROOF_WEBHOOK_TIMEOUT_SECONDS: wholeNumber(1, 60).default(15),

  ...reportSettings,

  POSTPROOF_ALLOWED_DOMAINS_FILE: files,
  POSTPROOF_DENIED_DOMAINS_FILE: files,
  POSTPROOF_SUPPRESS_DEAD_DAYS: wholeNumber(0, 3650).default(7),
  POSTPROOF_SUPPRESS_COMPLAINT_DAYS: wholeNumber(0, 3650).default(90),
};

/** Runs even where other settings are wrong, so that one message lists them all. */
export const webhookHasSecret = z.refine<{
  POSTPROOF_WEBHOOK_URL?: unknown;
  POSTPROOF_WEBHOOK_SECRET?: unknown;
}>((settings) => !settings.POSTPROOF_WEBHOOK_URL || settings.POSTPROOF_WEBHOOK_SECRET !== undefined, {
  path: ["POSTPROOF_WEBHOOK_SECRET"],
  error: "is missing: POSTPROOF_WEBHOOK_URL needs it",
  when: () => true,
});
