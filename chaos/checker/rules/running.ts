import type { Evidence } from "../evidence.ts";
import type { Intent } from "../history.ts";
import { type Breach, isUndecided } from "../rule.ts";

const ANSWERS: Record<Intent["operation"], number[]> = {
  request: [202, 422, 429],
  resend: [202, 409, 429],
  confirm: [200, 400, 429],
  open: [200, 400],
  press: [303, 400, 429],
  renew: [200, 303, 410, 429],
  correct: [200, 303, 410, 429],
  status: [200],
  cancel: [200],
  erase: [200, 204, 404],
  readUser: [200, 404],
  setUser: [200],
};

export function* staysUp({ calls, seen, mails, isForeign }: Evidence): Iterable<Breach> {
  // Other rules judge the answers to another app's key, and the refusal of a reverify.
  for (const call of calls.filter((one) => !isForeign(one))) {
    const isRefusedWrongly = call.body.code === "invalid_input" && call.purpose !== "reverify";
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

export function* recovers({ seen }: Evidence): Iterable<Breach> {
  for (const { what } of seen("missed")) yield { what: `the campaign waited in vain for ${what}` };
}

/** As docs/operations.md has it. */
const MAX_BACKENDS = 12;

export function* othersAreSpared({ calls, seen }: Evidence): Iterable<Breach> {
  for (const { bystander, status, person } of calls) {
    if (bystander && status !== 202) yield { what: `a bystander was answered ${status}`, person };
  }
  for (const { process, count } of seen("backends")) {
    if (count > MAX_BACKENDS) yield { what: `${process} had ${count} backends` };
  }
}
