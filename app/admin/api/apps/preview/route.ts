import { previewInput } from "../../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../../lib/http/console-endpoint.ts";

const headers = { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" };

/** `guardConsole` gives this path the policy that puts it in a sandbox. */
export const GET = consoleEndpoint(
  "viewer",
  previewInput,
  async (console, input) => new Response(console.previewDocument(input), { headers }),
);
