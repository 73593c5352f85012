import { personInput } from "../../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../../lib/http/console-endpoint.ts";

export const POST = consoleEndpoint("admin", personInput, (console, person, me) =>
  console.resetStaff(person, me),
);
