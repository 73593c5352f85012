import { attemptInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint, refuse } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint(
  "viewer",
  attemptInput,
  async (console, input) =>
    (await console.story(input)) ??
    refuse(404, "not_found", "No attempt has this ID. It may have been erased, or purged for its age."),
);
