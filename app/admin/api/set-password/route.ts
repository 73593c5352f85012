import { setPasswordInput } from "../../../../lib/contract/console.ts";
import { ipDigestOfCall } from "../../../../lib/http/call.ts";
import { actedResponse, consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const POST = consoleEndpoint("anyone", setPasswordInput, async (console, input, call) =>
  actedResponse((await console.setPassword(input, ipDigestOfCall(call))) ?? { outcome: "done" }),
);
