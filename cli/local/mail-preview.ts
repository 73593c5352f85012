import Handlebars from "handlebars";
import type { Settings } from "../../lib/config/settings.ts";
import { MAIL_PURPOSES, METHODS } from "../../lib/contract/states.ts";
import { TAGS } from "../../lib/i18n/tags.ts";
import { createRenderer } from "../../lib/mail/render.ts";
import { sampleMail } from "../../lib/mail/sample-mail.ts";
import { LOOPBACK, listenOnUsual } from "./ports.ts";

const page = Handlebars.compile(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Mail preview</title>
<style>
:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}body{margin:0 auto;padding:1rem;max-width:75rem}
nav{display:flex;flex-wrap:wrap;gap:.25rem;margin-bottom:.5rem}nav a{padding:.25rem .7rem;border-radius:1rem;color:inherit}
[aria-current]{background:#8884;text-decoration:none}.parts{display:flex;flex-wrap:wrap;gap:1rem}
iframe,pre{flex:1 1 24rem;min-width:0;margin:0;border:1px solid #8886;border-radius:.5rem}iframe{height:48rem}
pre{padding:1rem;white-space:pre-wrap;overflow-wrap:anywhere}
</style>
<h1>Mail preview</h1>
{{#each menus}}<nav aria-label="{{@key}}">
{{#each this}}<a href="{{href}}"{{#if current}} aria-current="page"{{/if}}>{{name}}</a>{{/each}}
</nav>{{/each}}
<main>{{#if fault}}<pre role="alert">{{fault}}</pre>{{else}}
<h2 dir="auto" lang="{{mail.language}}">{{mail.subject}}</h2>
<div class="parts"><iframe title="HTML part" sandbox srcdoc="{{mail.html}}"></iframe>
<pre dir="auto" lang="{{mail.language}}">{{mail.text}}</pre></div>
{{/if}}</main></html>`);

function preview(settings: Settings, query: URLSearchParams): string {
  const language = query.get("language") ?? settings.defaultApp.POSTPROOF_DEFAULT_LOCALE;
  const method = METHODS.find((known) => known === query.get("method")) ?? "both";
  const purpose = MAIL_PURPOSES.find((known) => known === query.get("purpose")) ?? "signup";
  const menu = (field: "language" | "method" | "purpose", names: readonly string[]) =>
    names.map((name) => ({
      name,
      current: name === { language, method, purpose }[field],
      href: `?${new URLSearchParams({ language, method, purpose, [field]: name })}`,
    }));
  const menus = {
    Language: menu("language", TAGS),
    Purpose: menu("purpose", MAIL_PURPOSES),
    Method: menu("method", METHODS),
  };
  try {
    // Read afresh, so that a reload shows an edit to a template or a sentence.
    return page({ menus, mail: createRenderer(settings)(sampleMail(method, language, undefined, purpose)) });
  } catch (error) {
    return page({ menus, fault: (error as Error).message });
  }
}

/** Shows every mail in every language, on a loopback port of its own: production never serves it. */
export async function startMailPreview(settings: Settings, usualPort = 0) {
  const { port, stop } = await listenOnUsual(usualPort, (request, response) => {
    response.setHeader("Content-Type", "text/html; charset=utf-8");
    response.end(preview(settings, new URLSearchParams(request.url?.split("?")[1])));
  });
  return { url: `http://${LOOPBACK}:${port}`, stop };
}
