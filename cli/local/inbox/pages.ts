import Handlebars from "handlebars";
import { type Context, Hono } from "hono";
import PostalMime from "postal-mime";
import type { MailStore } from "./store.ts";

const LISTED = 100;

// The frame runs no script of the mail's. Its links open in a tab of their own, outside the sandbox,
// since Postproof's pages refuse to be framed and need their forms.
const page = Handlebars.compile(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Inbox ({{total}})</title>
<style>
:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
body{margin:0;height:100dvh;display:grid;grid-template:100%/minmax(16rem,24rem) 1fr}
nav{overflow:auto;border-right:1px solid #8886}h1,h2{font-size:1.2rem;margin:0}p{margin:0}
h1,header,nav>*,pre,main>p{padding:.75rem 1rem}small{display:block;opacity:.75}
nav a{display:block;color:inherit;text-decoration:none;border-top:1px solid #8884}nav a:hover,[aria-current]{background:#8882}
main{display:flex;flex-direction:column;min-width:0;min-height:0}header{border-bottom:1px solid #8886}
iframe,pre{flex:1;margin:0;border:0}iframe{background:#fff}pre{overflow:auto;white-space:pre-wrap}
@media(max-width:45rem){body{grid-template:30% 70%/100%}nav{border-bottom:1px solid #8886}}
</style>
<nav aria-label="Mail"><h1>Inbox</h1>
{{#each mails}}<a href="/view/{{ID}}"{{#if current}} aria-current="page"{{/if}}>
<b>{{#each To}}{{Address}} {{/each}}</b><p dir="auto">{{Subject}}</p><small><time>{{Created}}</time></small></a>{{/each}}
{{#if older}}<p>{{older}} older ones are not listed.</p>{{/if}}</nav>
<main>{{#with shown}}<header><h2 dir="auto">{{Subject}}</h2>
<p>From <bdi>{{From.Name}}</bdi> &lt;{{From.Address}}&gt; to {{#each To}}{{Address}} {{/each}}</p>
<p><a href="/view/{{ID}}">HTML</a> · <a href="/view/{{ID}}?text">Text</a> · <a href="/api/v1/message/{{ID}}/raw">Source</a></p></header>
{{#if html}}<iframe title="The mail" sandbox="allow-popups allow-popups-to-escape-sandbox" srcdoc="{{html}}"></iframe>
{{else}}<pre dir="auto">{{text}}</pre>{{/if}}
{{else}}<p>{{#if total}}No such mail.{{else}}No mail yet. What Postproof sends appears here, and goes nowhere else.{{/if}}</p>{{/with}}</main>
<script>
for (const time of document.querySelectorAll("time")) time.textContent = new Date(time.textContent).toLocaleString();
setInterval(async () => {
  const answer = await fetch("/api/v1/messages?limit=1").catch(() => {});
  if (answer && (await answer.json()).total !== {{total}}) location.reload();
}, 1000);
</script></html>`);

/** The list of mail beside one of them, which is the newest until another is chosen. */
export function inboxPages(store: MailStore) {
  async function show(context: Context) {
    const all = store.newestFirst();
    const mail = await store.read(context.req.param("id") ?? "latest");
    const { text, html } = mail ? await PostalMime.parse(mail.raw) : {};
    const asHtml = html && context.req.query("text") === undefined;
    return context.html(
      page({
        total: all.length,
        older: Math.max(0, all.length - LISTED),
        mails: all.slice(0, LISTED).map((summary) => ({ ...summary, current: summary === mail?.summary })),
        shown: mail && { ...mail.summary, text, html: asHtml && `<base target="_blank">${html}` },
      }),
    );
  }
  return new Hono().get("/", show).get("/view/:id", show);
}
