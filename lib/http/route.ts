import type { z } from "zod";
import { isPublic } from "../base/caller.ts";
import { appOf } from "../config/apps.ts";
import type { CallContract, ProblemOf } from "../contract/call-contract.ts";
import { openFieldsOf } from "../contract/open-fields.ts";
import { type FieldError, problem } from "../contract/problems.ts";
import { parseJson } from "./body.ts";
import type { Call } from "./call.ts";
import { endpoint, type Sent } from "./endpoint.ts";
import { createInputReader, type InputOf } from "./input.ts";
import { invalidInput, type ProblemReply, problemReply, type Reply } from "./reply.ts";

/** A handler gives every field, the closed ones too: `route` leaves those out for a public caller. */
export type ReplyOf<Contract extends CallContract> =
  | Reply<Required<z.output<Contract["response"]>>, Contract extends { status: 202 } ? 202 : 200>
  | ProblemReply<ProblemOf<Contract>>;

type Hooks<Contract extends CallContract> = {
  /** Finds the faults of a well-formed body that only the settings show. */
  check?(call: Call, body: z.output<Contract["body"]>): FieldError[];
  /** Answers input that has faults. */
  refuse?(call: Call, errors: FieldError[], givenBody: unknown): Promise<ProblemReply<"invalid_input">>;
};

const OPEN_IN_PROBLEM = openFieldsOf(problem);

/** Makes the route handler of one call of the API. All but the work itself follows from the contract. */
export function route<Contract extends CallContract>(
  contract: Contract,
  handle: (call: Call, input: InputOf<Contract>) => Promise<ReplyOf<Contract>>,
  { check, refuse }: Hooks<Contract> = {},
) {
  const readInput = createInputReader(contract);
  const openInResponse = openFieldsOf(contract.response);
  const takesJson = contract.body !== undefined && contract.auth !== "signature";

  async function readAndHandle(call: Call, sent: Sent): Promise<Reply> {
    const json = takesJson ? parseJson(sent.bytes) : undefined;
    if (takesJson && json === undefined) return problemReply("invalid_json");
    const mayCall =
      !isPublic(call.caller) || appOf(call.runtime.settings, call.caller.app).POSTPROOF_PUBLIC_REQUESTS;
    if (contract.needsPublicRequests && !mayCall) return problemReply("unauthorized");

    const { input, errors } = readInput(call, sent, json);
    if (check && input.body) errors.push(...check(call, input.body as z.output<Contract["body"]>));
    if (errors.length > 0) return refuse ? refuse(call, errors, json) : invalidInput(errors);
    return { ...(await handle(call, input as unknown as InputOf<Contract>)), isHandled: true };
  }

  function withoutClosedFields({ status, body, app, isHandled }: Reply): Reply {
    const openFields = status < 400 ? openInResponse : OPEN_IN_PROBLEM;
    const shown = Object.entries(Object(body)).filter(([field]) => openFields.has(field));
    return { status, app, isHandled, body: Object.fromEntries(shown) };
  }

  const handler = endpoint(contract, (call, sent) => {
    const reply = readAndHandle(call, sent);
    return contract.auth === "optional" && isPublic(call.caller) ? reply.then(withoutClosedFields) : reply;
  });
  return Object.assign(handler, { contract: contract as CallContract });
}
