import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../cli/local/programs.ts";
import { createKit } from "../lib/testing/kit.ts";
import { startPostproof } from "../lib/testing/start-postproof.ts";
import { scratchFolder } from "./support/files.ts";

const testing = `const { test, withPostproof } = require(${JSON.stringify(resolve("dist/cjs/testing.js"))});`;

/** A CommonJS project whose own settings would each break the stack, were they read. */
const HOST_PROJECT = {
  ".env": "SMTP_URL=the-app's\nPOSTPROOF_SECRET=short\n",
  "playwright.config.js": `${testing}
    module.exports = withPostproof({ webServer: { command: "node server.js", wait: { stdout: /up/ } } });`,
  "server.js": `
    const { POSTPROOF_URL, POSTPROOF_API_KEY, MAILPIT_URL, DATABASE_URL } = process.env;
    require("node:fs").writeFileSync("seen.json", JSON.stringify({ POSTPROOF_URL, POSTPROOF_API_KEY, MAILPIT_URL, DATABASE_URL }));
    console.log("up");
    setInterval(() => {}, 1000);`,
  "bounce.spec.js": `${testing}
    test("bounces", async ({ postproof }) => {
      await postproof.setFault({ kind: "reject" });
      await postproof.waitForMail(await postproof.request());
    });`,
};

test("a host project gets a stack before its server, a timeline with a failure, and nothing left over", async () => {
  const cwd = scratchFolder();
  chmodSync(cwd, 0o755);
  const TMPDIR = join(cwd, "tmp");
  mkdirSync(TMPDIR);
  for (const [name, text] of Object.entries(HOST_PROJECT)) writeFileSync(join(cwd, name), text);

  const ambient = { DATABASE_URL: "the-app's", PORT: "none", PGSSLMODE: "require", NODE_ENV: "development" };
  const env = { ...process.env, ...ambient, TMPDIR };
  const { stdout } = await run("playwright", ["test", "--reporter=json"], { cwd, env }).catch(
    (failed) => failed,
  );
  const report = JSON.parse(stdout);
  expect(report.errors).toEqual([]);

  const [{ error, attachments }] = report.suites[0].specs[0].tests[0].results;
  expect(error.message).toMatch(/\[relay-refused\] Mailbox unknown.*550/);
  const timeline = attachments.find(({ name }) => name === "postproof-timeline");
  expect(atob(timeline.body)).toMatch(/t\*\*\*@example\.test: failed.*delivery\.failed/s);

  const seen = JSON.parse(readFileSync(join(cwd, "seen.json"), "utf8"));
  expect(seen).toEqual({
    POSTPROOF_URL: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/),
    POSTPROOF_API_KEY: expect.stringMatching(/^pp_/),
    MAILPIT_URL: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/),
    DATABASE_URL: "the-app's",
  });
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("postproof-"))).toEqual([]);
}, 600_000);

test("a stack has several apps, each with its key, and signs with the name that it was given", async () => {
  const { env, stop } = await startPostproof({
    settings: { POSTPROOF_APP_NAME: 'Oak "EU" (Shop)' },
    apps: { blog: { redirectOrigin: "http://127.0.0.1:4000" } },
  });
  onTestFinished(stop);
  const [shop, blog] = [createKit({ env }), createKit({ env, app: "blog" })];
  const ofShop = await shop.waitForMail(await shop.request());
  const ofBlog = await blog.waitForMail(await blog.request({ redirect_url: "http://127.0.0.1:4000/" }));
  expect([ofShop, ofBlog].map(({ attempt }) => attempt.app)).toEqual(["default", "blog"]);
  const { messages } = await (await fetch(`${env.MAILPIT_URL}/api/v1/messages`)).json();
  expect(messages.map(({ From }) => From.Name).sort()).toEqual(['Oak "EU" (Shop)', "blog"]);
  expect(env.BLOG__POSTPROOF_WEBHOOK_SECRET).toMatch(/^whsec_/);
  expect(env.BLOG__POSTPROOF_WEBHOOK_SECRET).not.toBe(env.POSTPROOF_WEBHOOK_SECRET);
}, 600_000);

test.each([
  [{ redirectOrigins: "http://127.0.0.1:4000" }, /no setting named redirectOrigins/],
  [{ redirectOrigin: "127.0.0.1:4000" }, /POSTPROOF_REDIRECT_ORIGINS is wrong/],
])("%j is refused with its cause", async (options, cause) => {
  await expect(startPostproof(options)).rejects.toThrow(cause);
});
