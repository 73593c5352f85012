import type { Diagnosis, DiagnosisCode } from "../../../contract/diagnosis.ts";

/** Its code is its name, unless it gives another: one code can have several wordings. */
export type Wording = Omit<Diagnosis, "code"> & { code?: DiagnosisCode };
