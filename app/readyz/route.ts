import { endpoint } from "../../lib/http/endpoint.ts";
import { ok } from "../../lib/http/reply.ts";

/** The process can take calls: its database answers. */
export const GET = endpoint({ auth: "optional" }, async ({ runtime }) => {
  await runtime.db.query("select 1");
  return ok({ status: "ready" });
});
