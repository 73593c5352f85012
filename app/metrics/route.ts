import { monitorsAllApps } from "../../lib/contract/scopes.ts";
import { takeReadings } from "../../lib/history/metrics/read.ts";
import { renderMetrics } from "../../lib/history/metrics/render.ts";
import { endpoint } from "../../lib/http/endpoint.ts";

/** Every web process gives the same answer: the figures of the key's app, or of all apps. */
export const GET = endpoint(
  { auth: "required", scope: "metrics" },
  async ({ runtime, caller: { app, apiKey } }) => {
    const only = monitorsAllApps({ app, scopes: apiKey?.scopes }) ? undefined : app;
    const { text, contentType } = await renderMetrics(await takeReadings(runtime, only));
    return { status: 200, body: text, contentType };
  },
);
