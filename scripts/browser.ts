import which from "which";

// The headless shell comes first: a full browser builds its toolbar anew for every test, which doubles the cost.
const NAMES = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "chrome",
];

/** Chromium or Chrome on PATH. Without one, Playwright uses its own download. */
export const browserOnPath = () =>
  NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;
