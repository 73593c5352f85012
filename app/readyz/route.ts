import { endpoint } from "../../lib/http/endpoint.ts";
import { ok } from "../../lib/http/reply.ts";

/** A request could commit. No API key is looked up, or made-up ones would each cost the database a statement. */
export const GET = endpoint({ auth: "none" }, async ({ runtime }) => {
  await runtime.checkReady();
  return ok({ status: "ready" });
});
