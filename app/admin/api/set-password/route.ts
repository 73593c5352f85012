import { setPasswordInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const POST = consoleEndpoint("anyone", setPasswordInput, async (console, input, { request }) => {
  const browserMark = await console.setPassword(input, request);
  return Response.json({}, { headers: { "set-cookie": browserMark, "cache-control": "no-store" } });
});
