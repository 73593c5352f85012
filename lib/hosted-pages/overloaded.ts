import { renderPage } from "./layout.ts";
import type { Site } from "./site.ts";
import { unavailablePage } from "./views/trouble.ts";

/** For a person whose request is turned away before any route handler sees it. */
export function renderOverloaded(site: Site, acceptLanguage: string | undefined, reference: string) {
  const reader = { site, reference, language: site.chooseLanguage(acceptLanguage) };
  return renderPage(reader, unavailablePage(reader, "unavailable"));
}
