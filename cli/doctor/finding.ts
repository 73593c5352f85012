export type Finding =
  | { level: "ok"; text: string }
  /** A `fault` keeps mail from leaving or arriving; a `warning` may. */
  | { level: "warning" | "fault"; text: string; fix: string };

export const ok = (text: string): Finding => ({ level: "ok", text });
export const warning = (text: string, fix: string): Finding => ({ level: "warning", text, fix });
export const fault = (text: string, fix: string): Finding => ({ level: "fault", text, fix });
