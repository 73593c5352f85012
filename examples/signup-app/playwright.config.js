import { defineConfig } from "@playwright/test";
import { withPostproof } from "postproof/testing";

const app = `http://127.0.0.1:${process.env.APP_PORT ?? 4000}`;

export default withPostproof(
  defineConfig({
    fullyParallel: true,
    use: { baseURL: app, launchOptions: { executablePath: process.env.CHROMIUM_PATH } },
    webServer: { command: "node server.js", url: app },
  }),
  { redirectOrigin: app, webhookUrl: `${app}/webhooks/postproof` },
);
