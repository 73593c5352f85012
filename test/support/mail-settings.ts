import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { readSettings } from "../../lib/base/settings.ts";

/** For code that reads settings but opens no connection. */
export const offlineSettings = (overrides = {}) =>
  readSettings({
    DATABASE_URL: "postgres://unused",
    SMTP_URL: "smtp://127.0.0.1",
    MAIL_FROM: "Acme <verify@acme.test>",
    PUBLIC_URL: "https://verify.acme.test",
    POSTPROOF_SECRET: "s".repeat(32),
    POSTPROOF_TRUSTED_PROXIES: "none",
    ...overrides,
  });

/** A folder of the given files that lasts as long as the test. */
export function folderOf(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), "postproof-files-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
