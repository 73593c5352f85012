import { meOf } from "../../../../lib/admin/staff/me.ts";
import { noInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("viewer", noInput, async (_console, _input, staff) => meOf(staff));
