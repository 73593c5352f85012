import { previewInput } from "../../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("viewer", previewInput, (console, input) => console.previewMail(input));
