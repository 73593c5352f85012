import { MIN_PASSWORD_LENGTH } from "../../../../lib/contract/password-lengths.ts";
import { Field } from "../components/forms.tsx";

export const CurrentPassword = ({ label = "Password" }) => (
  <Field label={label} name="password" type="password" autoComplete="current-password" />
);

export const NewPassword = ({ label }: { label: string }) => (
  <Field
    label={label}
    name="newPassword"
    type="password"
    autoComplete="new-password"
    minLength={MIN_PASSWORD_LENGTH}
    hint={`At least ${MIN_PASSWORD_LENGTH} characters.`}
  />
);

export const OneTimeCode = ({ hint }: { hint: string }) => (
  <Field label="Code" name="code" autoComplete="one-time-code" hint={hint} autoFocus />
);

/** Authenticator apps show a code in two groups. */
export const withoutSpaces = (code = "") => code.replace(/\s/g, "");
