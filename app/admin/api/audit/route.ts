import { auditInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("admin", auditInput, (console, input, me) => console.audit(input, me));
