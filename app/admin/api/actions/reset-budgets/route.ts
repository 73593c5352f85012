import { actionInput } from "../../../../../lib/contract/console.ts";
import { actedResponse, consoleEndpoint } from "../../../../../lib/http/console-endpoint.ts";

export const POST = consoleEndpoint("support", actionInput, (console, act) =>
  console.resetBudgets(act).then(actedResponse),
);
