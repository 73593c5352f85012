import type { AppScope } from "../../base/caller.ts";
import { OperatorError } from "../../base/operator-error.ts";
import { appOf } from "../../config/apps.ts";
import { isSmtpRoute, type Route } from "../../config/routes.ts";
import type { PreviewInput } from "../../contract/console.ts";
import { describeRoutes } from "../../history/dashboards/routes.ts";
import { readRoutesOfApps } from "../../history/installation.ts";
import { SAMPLE_PAGES } from "../../hosted-pages/sample-pages.ts";
import { TAGS } from "../../i18n/tags.ts";
import { serverOf } from "../../providers/server-of.ts";
import type { Services } from "../../services.ts";
import { createPreviews } from "./preview.ts";
import { settingsInForce } from "./settings-in-force.ts";

export type AppView = Awaited<ReturnType<ReturnType<typeof createAppViews>["readApp"]>>;

/** Without `app`, it is the first that the person may see. */
type Asked = { apps: AppScope; app?: string };

const wayOf = (route: Route) =>
  `${isSmtpRoute(route) ? "SMTP" : `${route.POSTPROOF_MAIL_PROVIDER} API`} at ${serverOf(route)}`;

/** What the Apps page shows. Apps live in the settings alone, so nothing here changes one. */
export function createAppViews({ db, settings }: Services) {
  const previews = createPreviews(settings);

  function find({ apps, app = apps[0] }: Asked) {
    if (app && apps.includes(app)) return appOf(settings, app);
    throw new OperatorError("None of your apps has this name.");
  }

  return {
    async readApp(asked: Asked) {
      const app = find(asked);
      const states = describeRoutes(
        (await readRoutesOfApps(db, settings, [app.name]))(app.name),
        [],
        Date.now(),
      );
      return {
        name: app.name,
        settings: settingsInForce(app, settings.defaultApp),
        routes: app.routes.map((route, place) => ({
          name: route.name,
          way: wayOf(route),
          rest: states[place]?.rest ?? null,
        })),
        languages: TAGS,
        default_language: app.POSTPROOF_DEFAULT_LOCALE,
        pages: Object.keys(SAMPLE_PAGES),
      };
    },
    async previewMail(input: Asked & PreviewInput) {
      const { subject, text } = previews.mail(find(input), input);
      return { subject, text };
    },
    previewDocument: (input: Asked & PreviewInput) => previews.document(find(input), input),
  };
}
