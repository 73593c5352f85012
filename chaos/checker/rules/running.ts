import type { Evidence } from "../evidence.ts";
import type { Intent } from "../history.ts";
import { type Breach, isUndecided } from "../rule.ts";

const ANSWERS: Record<Intent["operation"], number[]> = {
  request: [202, 422, 429],
  resend: [202, 409, 429],
  confirm: [200, 400, 429],
  open: [200, 400],
  press: [303, 400, 429],
  status: [200],
  cancel: [200],
  erase: [200, 204, 404],
};

export function* staysUp({ calls, seen, mails }: Evidence): Iterable<Breach> {
  for (const call of calls) {
    const isRefusedWrongly = call.status === 422 && call.body.code === "invalid_input";
    if (isRefusedWrongly || !(isUndecided(call) || ANSWERS[call.operation].includes(call.status))) {
      yield {
        what: `${call.correlationId} (${call.operation}) was answered ${call.status}`,
        person: call.person,
      };
    }
  }
  for (const { process, what } of seen("mishap")) yield { what: `${process} ${what}` };
  if (mails.length === 0) yield { what: "no mail arrived, so the run proves nothing" };
}
