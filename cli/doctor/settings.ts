import { OperatorError } from "../../lib/base/operator-error.ts";
import type { Route } from "../../lib/config/routes.ts";
import { type Environment, readSettings, type Settings } from "../../lib/config/settings.ts";
import { createSites } from "../../lib/hosted-pages/site.ts";
import { createComposer } from "../../lib/mail/compose.ts";
import { openTransport } from "../../lib/providers/open-transport.ts";
import { createDomainPolicies } from "../../lib/verifications/domain-policy.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";

/** `routes` are those that can be opened. */
type Checked = { findings: Finding[]; settings?: Settings; routes: Route[] };

/** Reads the settings, and the files that they name, as web and worker would at their start. */
export function checkSettingsAndFiles(environment: Environment): Checked {
  const checked: Checked = { findings: [], routes: [] };
  function attempt(use: () => unknown) {
    try {
      use();
    } catch (error) {
      if (!(error instanceof OperatorError)) throw error;
      checked.findings.push(fault(error.message, "Correct them. docs/settings.md describes each."));
    }
  }

  attempt(() => {
    const settings = readSettings(environment);
    checked.settings = settings;
    for (const create of [createComposer, createSites, createDomainPolicies]) attempt(() => create(settings));
    for (const route of settings.routes) {
      attempt(() => {
        openTransport(route, settings).close();
        checked.routes.push(route);
      });
    }
  });
  if (checked.findings.length === 0)
    checked.findings.push(ok("They are complete, and the files that they name can be used."));
  const unread = checked.settings?.unreadSmtp;
  if (unread) checked.findings.push(warning(unread, "Rewrite them, unless they are another program's."));
  return checked;
}
