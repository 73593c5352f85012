import { noInput, personInput, roleInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("admin", noInput, (console) => console.listStaff());
export const POST = consoleEndpoint("admin", roleInput, (console, person) => console.addStaff(person));
export const PATCH = consoleEndpoint("admin", roleInput, (console, person) => console.changeRole(person));
export const DELETE = consoleEndpoint("admin", personInput, (console, person) => console.removeStaff(person));
