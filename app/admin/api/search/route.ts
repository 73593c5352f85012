import { searchInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

// A POST, so that a typed address goes into no URL.
export const POST = consoleEndpoint("viewer", searchInput, (console, input) => console.search(input));
