import which from "which";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

/** Chromium or Chrome on PATH. Without one, Playwright uses its own download. */
export const browserOnPath = () =>
  NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;
