import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkSettingsAndFiles } from "../../cli/doctor/settings.ts";
import { freePort } from "../../cli/local/ports.ts";
import { runCommand, startCommand } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { systemForFile, uniqueEmail } from "../support/system.ts";

const system = await systemForFile({}, { worker: false });
const { environment } = system;

test("one message lists every wrong setting, with no value and no stack", async () => {
  const { code, stdout, stderr } = await runCommand(["serve"], {
    DATABASE_URL: "mysql://app:hunter2@127.0.0.1/app",
    SMTP_URL: "http://app:hunter2@127.0.0.1",
    POSTPROOF_SECRET: "hunter2",
    PORT: "eighty",
  });
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  const [, ...lines] = stderr.trimEnd().split("\n");
  expect(lines.map((line) => /^ {2}(\w+ is \w+): give /.exec(line)?.[1])).toEqual([
    "DATABASE_URL is wrong",
    "POSTPROOF_SECRET is wrong",
    "POSTPROOF_TRUSTED_PROXIES is missing",
    "PORT is wrong",
    "MAIL_FROM is missing",
    "PUBLIC_URL is missing",
    "SMTP_URL is wrong",
  ]);
  expect(stderr).not.toContain("hunter2");
});

test.each([
  ["a wrong password", { password: "hunter2" }, /password/],
  ["a database that is not there", { pathname: "/nowhere" }, /no such database/],
  ["a closed port", { port: await freePort() }, /ECONNREFUSED/],
])("%s is one line that names the cause", async (_, change, cause) => {
  const DATABASE_URL = Object.assign(new URL(environment.DATABASE_URL), change).href;
  for (const command of ["migrate", "worker"]) {
    const { code, stderr } = await runCommand([command], { ...environment, DATABASE_URL });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^[^\n]*DATABASE_URL[^\n]*\n$/);
    expect(stderr).toMatch(cause);
    expect(stderr).not.toContain("hunter2");
  }
});

test("a password that breaks DATABASE_URL is named as the cause", async () => {
  const { stderr } = await runCommand(["migrate"], {
    DATABASE_URL: "postgres://app:hunter/2#@127.0.0.1/app",
  });
  expect(stderr).toMatch(/DATABASE_URL is wrong.*percent-encode/);
  expect(stderr).not.toContain("hunter");
});

const text = Object.entries({ ...environment, MAIL_FROM: "Café: Acme (Europe) <verify@acme.example>" })
  .map(([name, value]) => `${name} = "${value}${name === "PUBLIC_URL" ? "/" : ""}" \r\n`)
  .join("");

test.each([
  ["Notepad", Buffer.from(`\ufeff${text}`)],
  ["PowerShell", Buffer.from(`\ufeff${text}`, "utf16le")],
])("a .env saved by %s is read like a clean one", async (_, content) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, ".env"), content);
  await startCommand(["worker"], {}, { cwd }).logged("worker started");
  const email = uniqueEmail();
  await system.request(email);
  const { link, token, headers } = await system.mailTo(email);
  expect(link).toBe(`https://verify.acme.example/v/${token}`);
  expect(headers.get("from").value).toEqual([
    { name: "Café: Acme (Europe)", address: "verify@acme.example" },
  ]);
});

test("a .env in a Windows code page is refused, with the setting that would be misread", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, ".env"), text, "latin1");
  expect((await runCommand(["worker"], {}, { cwd })).stderr).toMatch(/MAIL_FROM .*save \.env as UTF-8/);
});

test("the log and the doctor name another mailer's settings, which are not read", async () => {
  const given = { ...environment, SMTP_PORT: "2525" };
  const worker = startCommand(["worker"], given);
  await worker.logged("worker started");
  expect(worker.lines()[0]).toMatchObject({ level: "warn", msg: expect.stringContaining("read SMTP_PORT") });
  expect(JSON.stringify(checkSettingsAndFiles(given).findings)).toMatch(/"warning".*does not read SMTP_PORT/);
});

test("a folder named .env, as Python makes, is no obstacle", async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, ".env"));
  expect(await runCommand(["migrate"], environment, { cwd })).toMatchObject({ code: 0 });
});
