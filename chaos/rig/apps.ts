import type { App } from "../checker/history.ts";

export const FIRST_APP: App = {
  name: "default",
  sender: "verify@acme.example",
  origin: "https://verify.acme.example",
};
const SECOND_APP: App = { name: "blog", sender: "hello@blog.example", origin: "https://verify.blog.example" };

export const APPS = [FIRST_APP, SECOND_APP];

export const otherThan = (app: App) => (app === FIRST_APP ? SECOND_APP : FIRST_APP);

/** Each app has its own sender, host and webhook. Routes and budgets are inherited. */
export function settingsOfApps(endpoints: { app: App; url: string; secret: string }[]) {
  const entries = endpoints.flatMap(({ app, url, secret }) => {
    const prefix = app === FIRST_APP ? "" : `${app.name.toUpperCase()}__`;
    return Object.entries({
      MAIL_FROM: `Acme <${app.sender}>`,
      PUBLIC_URL: app.origin,
      POSTPROOF_PUBLIC_REQUESTS: "true",
      POSTPROOF_WEBHOOK_URL: url,
      POSTPROOF_WEBHOOK_SECRET: secret,
    }).map(([name, value]) => [prefix + name, value] as const);
  });
  return { POSTPROOF_APPS: SECOND_APP.name, ...Object.fromEntries(entries) };
}
