import { searchInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const POST = consoleEndpoint("viewer", searchInput, (console, input) => console.exportCsv(input));
