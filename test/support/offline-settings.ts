import { readSettings } from "../../lib/config/settings.ts";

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
