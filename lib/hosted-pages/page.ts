import type { html } from "hono/html";
import type { Language } from "../i18n/language.ts";
import type { Site } from "./site.ts";

/** Markup whose values are escaped. */
type Html = ReturnType<typeof html>;

/** Whom a page speaks to. */
export type Reader = {
  site: Site;
  language: Language;
  /** The correlation ID that finds this story in the console. */
  reference: string;
};

export type Page = {
  status?: number;
  icon: "mail" | "done" | "clock" | "alert";
  title: string;
  body: Html;
  script?: keyof Site["scriptPaths"];
  /** Where the browser goes as soon as it has shown the page. */
  movesOnTo?: string;
  /** How soon a browser without JavaScript loads the page again. */
  reloadAfterSeconds?: number;
  retryAfterSeconds?: number;
};
