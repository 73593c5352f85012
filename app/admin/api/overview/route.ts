import { rangeInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("viewer", rangeInput, (console, input) => console.overview(input));
