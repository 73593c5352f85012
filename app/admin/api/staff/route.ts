import { noInput, personInput, roleInput } from "../../../../lib/contract/console.ts";
import { consoleEndpoint } from "../../../../lib/http/console-endpoint.ts";

export const GET = consoleEndpoint("admin", noInput, (console, _input, me) => console.listStaff(me));
export const POST = consoleEndpoint("admin", roleInput, (console, person, me) =>
  console.addStaff(person, me),
);
export const PATCH = consoleEndpoint("admin", roleInput, (console, person, me) =>
  console.changeRole(person, me),
);
export const DELETE = consoleEndpoint("admin", personInput, (console, person, me) =>
  console.removeStaff(person, me),
);
