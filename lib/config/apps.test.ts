import { expect, test } from "vitest";
import { BLOG } from "../../test/support/apps.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { appAtHost } from "./hosts.ts";

test("an app inherits budgets and routes, and never a brand, an origin or a webhook", () => {
  const { apps } = offlineSettings({
    ...BLOG,
    POSTPROOF_APPS: " Blog, default ,",
    POSTPROOF_APP_NAME: "Acme Shop",
    POSTPROOF_PUBLIC_REQUESTS: "true",
    POSTPROOF_REDIRECT_ORIGINS: "https://app.acme.test",
    POSTPROOF_WEBHOOK_URL: "https://app.acme.test/hooks",
    POSTPROOF_WEBHOOK_SECRET: `whsec_${"a".repeat(32)}`,
    POSTPROOF_LIMIT_RESEND: "7/1h",
    POSTPROOF_RETENTION_DAYS: "10",
    BLOG__POSTPROOF_RETENTION_DAYS: "90",
  });
  expect([...apps.keys()]).toEqual(["default", "blog"]);
  expect(apps.get("default").POSTPROOF_RETENTION_DAYS).toBe(10);
  expect(apps.get("blog")).toMatchObject({
    POSTPROOF_APP_NAME: "Oak Blog",
    POSTPROOF_APP_URL: "/",
    POSTPROOF_PUBLIC_REQUESTS: false,
    POSTPROOF_REDIRECT_ORIGINS: [],
    POSTPROOF_WEBHOOK_URL: undefined,
    POSTPROOF_WEBHOOK_SECRET: undefined,
    PUBLIC_URL: "https://verify.acme.test",
    POSTPROOF_LIMIT_RESEND: [{ count: 7, seconds: 3600 }],
    POSTPROOF_RETENTION_DAYS: 90,
    routes: [{ name: "default" }],
  });
});

test.each([
  [{ BLOG__MAIL_FROM: "" }, "BLOG__MAIL_FROM is missing"],
  [{ BLOG__PUBLIC_URL: "blog.example" }, "BLOG__PUBLIC_URL is wrong"],
  [{ BLOG__POSTPROOF_WEBHOOK_URL: "https://blog.example" }, "BLOG__POSTPROOF_WEBHOOK_SECRET is missing"],
  [{ BLOG__POSTPROOF_ROUTES: "own" }, "OWN__SMTP_URL is missing"],
  [{ BLOG__POSTPROOF_ROUTES: "blog" }, "blog is the name of a route too"],
  [{ POSTPROOF_APPS: "blog,blog" }, "POSTPROOF_APPS is wrong"],
  [{ POSTPROOF_APPS: "my-blog" }, "(no hyphens)"],
])("%j is refused", (given, fault) => {
  expect(() => offlineSettings({ ...BLOG, ...given })).toThrow(fault);
});

test.each([
  ["verify.acme.test", "default"],
  ["Verify.Blog.example", "blog"],
  ["verify.blog.example:443", "blog"],
  ["verify.acme.test:8443", "shop"],
  ["10.0.0.7:3000", "default"],
  [undefined, "default"],
])("the host %s is that of the app %s", (host, name) => {
  const settings = offlineSettings({
    ...BLOG,
    POSTPROOF_APPS: "forum,blog,shop",
    FORUM__MAIL_FROM: "hi@forum.example",
    BLOG__PUBLIC_URL: "https://verify.blog.example",
    SHOP__MAIL_FROM: "hi@shop.example",
    SHOP__PUBLIC_URL: "https://verify.acme.test:8443",
  });
  expect(appAtHost(settings, host).name).toBe(name);
});
