import { formatDuration } from "../../lib/base/durations.ts";
import type { App } from "../../lib/config/apps.ts";
import type { readWebhookBacklogs } from "../../lib/webhooks/backlog.ts";
import { type Finding, ok, warning } from "./finding.ts";

// A deploy of the host app passes sooner.
const LONG_WAIT_SECONDS = 600;

export type WebhookBacklogs = Awaited<ReturnType<typeof readWebhookBacklogs>>;

/** Undefined where there is no webhook, and none waits. */
export function judgeWebhook(
  { name, POSTPROOF_WEBHOOK_URL: url }: App,
  backlogs: WebhookBacklogs,
): Finding[] | undefined {
  const backlog = backlogs.find(({ app }) => app === name);
  if (!backlog) return url ? [ok("None is waiting.")] : undefined;

  const { depth, retried, oldestSeconds } = backlog;
  const text = `Waiting: ${depth}, the oldest for ${formatDuration(oldestSeconds)}. Tried more than once: ${retried}.`;
  if (!url) return [warning(text, "They leave once the workers have POSTPROOF_WEBHOOK_URL.")];
  if (retried === 0 && oldestSeconds < LONG_WAIT_SECONDS) return [ok(text)];
  return [
    warning(
      text,
      "Check that POSTPROOF_WEBHOOK_URL answers with a 2xx. An attempt's page in the console shows each answer.",
    ),
  ];
}
