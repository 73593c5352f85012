import { noInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("viewer", noInput, (console, _input, me) => console.describeAccount(me));
