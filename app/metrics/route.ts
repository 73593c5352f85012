import { takeReadings } from "../../lib/history/metrics/read.ts";
import { renderMetrics } from "../../lib/history/metrics/render.ts";
import { endpoint } from "../../lib/http/endpoint.ts";

/** Every web process gives the same answer: the figures of the whole installation. */
export const GET = endpoint({ auth: "required", scope: "metrics" }, async ({ runtime }) => {
  const { text, contentType } = await renderMetrics(await takeReadings(runtime));
  return { status: 200, body: text, contentType };
});
