import { expect, test } from "vitest";
import { examine } from "../../cli/doctor/examine.ts";
import { createKey } from "../../lib/api-keys/keys.ts";
import { asBlog, BLOG } from "../support/apps.ts";
import { signedIn } from "../support/console.ts";
import { SOUND_ZONE, startDns } from "../support/dns.ts";
import { systemForFile, uniqueEmail } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const SECRETS = {
  SMTP_USER: "hunter2",
  SMTP_PASSWORD: "hunter2",
  BLOG__POSTPROOF_APP_URL: "https://jo:hunter2@blog.example/home?hunter2",
  BLOG__POSTPROOF_WEBHOOK_URL: "http://jo:hunter2@127.0.0.1/hunter2?hunter2",
  BLOG__POSTPROOF_WEBHOOK_SECRET: `whsec_${"hunter2A".repeat(4)}`,
};
const system = await systemForFile({ ...BLOG, ...SECRETS, POSTPROOF_RETENTION_DAYS: "9" }, { worker: false });
const { url, apiKey } = await addWeb(system);
const metricsKey = (app) => createKey(system.runtime.db, app, { app, scopes: ["metrics"] });
const scrape = async (key) =>
  (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${key}` } })).text();

test("a key counts its own app, and the installation's key counts all", async () => {
  await system.request(uniqueEmail());
  for (const _ of [1, 2]) await system.request(uniqueEmail(), asBlog());
  await system.runtime.counters.flush();
  const [ofBlog, ofAll] = [await metricsKey("blog"), await metricsKey("default")];
  const created = (app, count) => `events_total{app="${app}",event="attempt.created",reason=""} ${count}\n`;
  await expect.poll(() => scrape(ofAll)).toContain(created("blog", 2));
  const all = await scrape(ofAll);
  for (const line of [
    created("default", 1),
    'waiting_mail{app="blog"} 2',
    'failures_total{class="database"} 0',
  ])
    expect(all).toContain(line);
  const appsIn = async (key) => [...new Set((await scrape(key)).match(/app="\w*"/g))];
  expect([await appsIn(ofBlog), await appsIn(apiKey)]).toEqual([['app="blog"'], ['app="default"']]);

  const limited = await signedIn(system, url, "admin", ["default"]);
  expect((await limited.send("POST", "keys", { name: "wide", scopes: ["metrics"] })).status).toBe(422);
  expect((await limited.send("GET", "keys")).body.map(({ name }) => name)).toEqual(["tests"]);
});

test("the doctor checks each app with its own sender", async () => {
  const found = await examine({ ...system.environment, PUBLIC_URL: url }, await startDns(SOUND_ZONE));
  const notOk = found.filter(({ app, level, subject }) => app && level !== "ok" && subject !== "PUBLIC_URL");
  expect(notOk.map(({ app, subject }) => `${app} ${subject}`)).toEqual([
    "blog keys",
    "blog SPF",
    "blog DMARC",
  ]);
  expect(system.relay.tries("hello@blog.example")).toBe(1);
});

test("the Apps page has no secret, no app of another's, and every sample", async () => {
  const viewer = await signedIn(system, url, "viewer", ["blog"]);
  const { body, text } = await viewer.send("GET", "apps");
  expect(text).not.toContain("hunter2");
  expect(body.settings).toContainEqual({
    name: "BLOG__POSTPROOF_RETENTION_DAYS",
    value: "9",
    source: "inherited",
  });
  const read = (path, more) =>
    viewer.send(
      "GET",
      `${path}?${new URLSearchParams({ language: "de", purpose: "change", method: "both", ...more })}`,
    );
  expect((await viewer.send("GET", "apps?app=default")).status).toBe(422);
  for (const path of ["apps/mail", "apps/preview"])
    expect((await read(path, { app: "default" })).status).toBe(422);
  for (const more of [{}, ...body.pages.map((page) => ({ page }))]) {
    const { text, headers } = await read("apps/preview", more);
    expect(text).toMatch(/lang="de".*Oak Blog/s);
    expect(headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
  }
});
