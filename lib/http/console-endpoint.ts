import type { z } from "zod";
import type { Acted } from "../admin/actions.ts";
import type { Console } from "../admin/console.ts";
import type { Staff } from "../admin/staff/sessions.ts";
import { type AppScope, DEFAULT_APP } from "../base/caller.ts";
import { isOperatorError } from "../base/operator-error.ts";
import { within } from "../base/unavailable.ts";
import { mayActAs, type Role } from "../contract/roles.ts";
import { parseJson, readBody } from "./body.ts";
import { type Call, callOf, inApp, noteFault } from "./call.ts";
import {
  faultReply,
  fieldErrorsOf,
  headersOf,
  invalidInput,
  problemReply,
  type Reply,
  refusalReply,
} from "./reply.ts";

// An export reads many pages, and a single sign-on waits for its provider.
const DEADLINE_MS = 30_000;

const respond = (reply: Reply) =>
  new Response(JSON.stringify(reply.body), { status: reply.status, headers: headersOf(reply) });

export const refuse = (status: number, code: string, title: string) =>
  respond({ status, body: { type: `urn:postproof:problem:${code}`, title, status, code } });

/** Browsers name where a write comes from. One that names nothing is refused too. */
function isOwnRequest({ request: { headers }, runtime }: Call): boolean {
  const site = headers.get("sec-fetch-site");
  if (site) return site === "same-origin";
  const origin = headers.get("origin") ?? "";
  return origin === runtime.settings.defaultApp.PUBLIC_URL || URL.parse(origin)?.host === headers.get("host");
}

type Handle<Input, Needed> = Needed extends Role
  ? (
      console: Console,
      input: Input & { actor: string; apps: AppScope },
      staff: Staff,
      call: Call,
    ) => Promise<unknown>
  : (console: Console, input: Input, call: Call) => Promise<unknown>;

/** Makes a route handler of the console: origin, session, role, input, deadline and faults. */
export function consoleEndpoint<Input extends object, Needed extends Role | "anyone">(
  role: Needed,
  schema: z.ZodType<Input>,
  handle: Handle<Input, Needed>,
) {
  async function admitAndHandle(call: Call): Promise<Response> {
    const { request } = call;
    const reads = request.method === "GET" || request.method === "HEAD";
    if (!reads && !isOwnRequest(call)) return refuse(403, "cross_site", "This call came from another site.");
    const console = await call.runtime.console();

    let staff: Staff | undefined;
    if (role !== "anyone") {
      staff = await console.staffOf(request.headers.get("cookie"));
      if (!staff) return refuse(401, "signed_out", "Your session has ended. Sign in again.");
      if (staff.mustEnrol) return refuse(403, "second_factor_required", "Set up a second factor first.");
      if (!mayActAs(staff.role, role)) return refuse(403, "forbidden", `This needs the ${role} role.`);
    }

    let given: unknown = Object.fromEntries(new URL(request.url).searchParams);
    if (!reads) {
      const bytes = await readBody(request);
      if (!bytes) return respond(problemReply("body_too_large"));
      given = parseJson(bytes);
      if (given === undefined) return respond(problemReply("invalid_json"));
    }
    const { data, error } = schema.safeParse(given);
    if (error) return respond(invalidInput(fieldErrorsOf(error)));
    const result = staff
      ? await (handle as Handle<Input, Role>)(
          console,
          { ...data, actor: staff.email, apps: staff.scope },
          staff,
          call,
        )
      : await (handle as Handle<Input, "anyone">)(console, data, call);
    return result instanceof Response ? result : respond({ status: 200, body: result ?? {} });
  }

  return async (request: Request): Promise<Response> => {
    // The console is the installation's, so another host buys no fresh budget for signing in.
    const call = inApp(callOf(request), DEFAULT_APP);
    try {
      return await within(DEADLINE_MS, admitAndHandle(call));
    } catch (error) {
      if (isOperatorError(error)) return respond(problemReply("invalid_input", { detail: error.message }));
      return respond(faultReply(noteFault(call, error)));
    }
  };
}

const CONFLICTS = {
  already_verified: "The address is verified already, and that cannot be undone.",
  suppressed: "No mail leaves for this address, because it is suppressed. Lift the suppression first.",
  not_suppressed: "The address is no longer suppressed.",
  webhooks_off: "No webhook can leave, because POSTPROOF_WEBHOOK_URL is not set.",
};

const isConflict = (outcome: string): outcome is keyof typeof CONFLICTS => outcome in CONFLICTS;

export function actedResponse(acted: Acted): Response {
  if (acted.outcome === "rate_limited") return respond(refusalReply(acted));
  const { outcome } = acted;
  if (outcome === "done") return respond({ status: 200, body: {} });
  if (isConflict(outcome)) return refuse(409, outcome, CONFLICTS[outcome]);
  return respond(refusalReply({ outcome }));
}
