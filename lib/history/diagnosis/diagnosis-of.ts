import type { Diagnosis, DiagnosisCode } from "../../contract/diagnosis.ts";
import { NOTICE } from "./wording/notice.ts";
import { OURS } from "./wording/ours.ts";
import { UNDELIVERED } from "./wording/undelivered.ts";
import { VERIFICATION } from "./wording/verification.ts";
import { WAITING } from "./wording/waiting.ts";
import type { Wording } from "./wording/wording.ts";

const WORDINGS = { ...OURS, ...WAITING, ...UNDELIVERED, ...VERIFICATION, ...NOTICE } satisfies Record<
  DiagnosisCode,
  Wording
>;

export type WordingName = keyof typeof WORDINGS;

/** `facts` are sentences that follow the explanation. */
export function diagnosisOf(name: WordingName, ...facts: (string | false | null | undefined)[]): Diagnosis {
  const wording: Wording = WORDINGS[name];
  const explanation = [wording.explanation, ...facts.filter(Boolean)].join(" ");
  return { code: name as DiagnosisCode, ...wording, explanation };
}
