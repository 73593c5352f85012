import { OperatorError } from "../../base/operator-error.ts";
import type { App } from "../../config/apps.ts";
import type { Settings } from "../../config/settings.ts";
import type { PreviewInput } from "../../contract/console.ts";
import { renderPage } from "../../hosted-pages/layout.ts";
import { SAMPLE_PAGES, sampleStatus } from "../../hosted-pages/sample-pages.ts";
import { sharedSites } from "../../hosted-pages/shared-site.ts";
import { createRenderer } from "../../mail/render.ts";
import { sampleMail } from "../../mail/sample-mail.ts";

// The frame's sandbox opens no window, so these links lead nowhere. The person's own browser would run scripts.
const INERT = '<base target="_blank"><style>noscript{display:none}</style>';

/** An app's mail and pages, from the code that makes the real ones. They prove nothing and name nobody. */
export function createPreviews(settings: Settings) {
  let render: ReturnType<typeof createRenderer> | undefined;
  const sampleOf = (app: App, { method, language, purpose }: PreviewInput) => ({
    ...sampleMail(method, language, app.name, purpose),
    to: "fay.lin@mail.example",
  });

  function mail(app: App, input: PreviewInput) {
    render ??= createRenderer(settings);
    return render(sampleOf(app, input));
  }

  function page(app: App, input: PreviewInput, name: string) {
    const view = Object.hasOwn(SAMPLE_PAGES, name) && SAMPLE_PAGES[name];
    if (!view || input.purpose === "notice") throw new OperatorError("There is no such page.");
    const [site, sample] = [sharedSites()(app.name), sampleOf(app, input)];
    const reader = { site, language: site.chooseLanguage(input.language), reference: sample.correlationId };
    const shown = view(reader, sampleStatus(sample, input.purpose));
    return renderPage(reader, { ...shown, script: undefined }).body.replaceAll(" autofocus", "");
  }

  return {
    mail,
    /** The named page, or else the mail's HTML part. Serve it in a sandbox only: a template can hold anything. */
    document: (app: App, input: PreviewInput) =>
      (input.page ? page(app, input, input.page) : mail(app, input).html) + INERT,
  };
}
