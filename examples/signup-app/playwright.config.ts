import { defineConfig } from "@playwright/test";
import { withPostproof } from "postproof/testing";

const port = process.env.APP_PORT ?? 4000;
const app = `http://127.0.0.1:${port}`;

export default withPostproof(
  defineConfig({
    fullyParallel: true,
    expect: { timeout: 15_000 },
    use: { baseURL: app, launchOptions: { executablePath: process.env.CHROMIUM_PATH } },
    webServer: {
      command: `next build && next start --hostname 127.0.0.1 --port ${port}`,
      url: `${app}/sign-up`,
      timeout: 300_000,
      env: { BETTER_AUTH_URL: app, BETTER_AUTH_SECRET: crypto.randomUUID() },
    },
  }),
  {
    redirectOrigin: app,
    webhookUrl: `${app}/api/auth/postproof/webhook`,
    settings: { POSTPROOF_APP_NAME: "Acme" },
  },
);
