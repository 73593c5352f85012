import { OperatorError } from "../../lib/base/operator-error.ts";
import { type Environment, readSettings, type Settings } from "../../lib/config/settings.ts";
import { createSite } from "../../lib/hosted-pages/site.ts";
import { createComposer } from "../../lib/mail/compose.ts";
import { type DkimKey, readDkimKey } from "../../lib/providers/dkim.ts";
import { createDomainPolicy } from "../../lib/verifications/domain-policy.ts";
import { type Finding, fault, ok } from "./finding.ts";

type Checked = { findings: Finding[]; settings?: Settings; dkimKey?: DkimKey };

/** Reads the settings, and the files that they name, as web and worker would at their start. */
export function checkSettingsAndFiles(environment: Environment): Checked {
  let settings: Settings | undefined;
  try {
    settings = readSettings(environment);
    createComposer(settings);
    createSite(settings);
    createDomainPolicy(settings);
    return {
      settings,
      dkimKey: readDkimKey(settings.routes[0], settings),
      findings: [ok("They are complete, and the files that they name can be used.")],
    };
  } catch (error) {
    if (!(error instanceof OperatorError)) throw error;
    return { settings, findings: [fault(error.message, "Correct them. docs/settings.md describes each.")] };
  }
}
