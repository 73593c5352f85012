import { keyIdInput, keyInput, noInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("admin", noInput, (console, _input, me) => console.listKeys(me));
export const POST = consoleEndpoint("admin", keyInput, (console, key, me) => console.createKey(key, me));
export const DELETE = consoleEndpoint("admin", keyIdInput, (console, key, me) => console.revokeKey(key, me));
