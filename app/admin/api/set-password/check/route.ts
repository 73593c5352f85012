import { linkInput } from "../../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../../lib/http/console-endpoint.ts";

// A POST, so that the token goes into no URL.
export const POST = consoleEndpoint("anyone", linkInput, (console, { token }) => console.ownerOfLink(token));
