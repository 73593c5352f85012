"use client";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../api.ts";
import { Field, Form, type Values } from "../kit/forms.tsx";
import { Failure } from "../kit/states.tsx";
import { CurrentPassword, OneTimeCode, withoutSpaces } from "./fields.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";

const SSO_REFUSED = new Error(
  "Single sign-on did not let you in. Your address must be on the staff, and verified by your provider.",
);

async function sendCode(values: Values) {
  const code = withoutSpaces(values.code);
  await call("POST", `auth/two-factor/${/^\d{6}$/.test(code) ? "verify-totp" : "verify-backup-code"}`, {
    code,
  });
  location.reload();
}

async function startSso() {
  const parameters = new URLSearchParams(location.search);
  for (const name of ["error", "error_description"]) parameters.delete(name);
  const { url } = await call<{ url: string }>("POST", "auth/sign-in/social", {
    provider: "oidc",
    callbackURL: `${location.pathname}?${parameters}`,
  }).catch(() => {
    throw new Error("The single sign-on provider does not answer. Try again, or use your password.");
  });
  location.assign(url);
}

export function SignIn({ sso }: { sso: boolean }) {
  const [needsCode, setNeedsCode] = useState(false);
  const singleSignOn = useMutation({ mutationFn: startSso });
  const wasRefused = new URLSearchParams(location.search).has("error");

  async function sendPassword(values: Values) {
    const answer = await call<{ twoFactorRedirect?: true }>("POST", "auth/sign-in/email", values);
    if (answer.twoFactorRedirect) setNeedsCode(true);
    else location.reload();
  }

  if (needsCode) {
    return (
      <SignInLayout title="One more step">
        <Form
          key="code"
          submit="Continue"
          send={sendCode}
          beside={
            <button type="button" onClick={() => setNeedsCode(false)}>
              Start again
            </button>
          }
        >
          <OneTimeCode hint="From your authenticator app, or one of your backup codes." />
        </Form>
      </SignInLayout>
    );
  }
  return (
    <SignInLayout title="Sign in to the console">
      <Form submit="Sign in" send={sendPassword}>
        <Field
          label="Email"
          name="email"
          inputMode="email"
          autoComplete="username"
          autoCapitalize="none"
          autoFocus
        />
        <CurrentPassword />
      </Form>
      {sso && (
        <button type="button" onClick={() => singleSignOn.mutate()}>
          Use single sign-on
        </button>
      )}
      <Failure error={singleSignOn.error ?? (wasRefused ? SSO_REFUSED : null)} />
      <small>No account, or lost your password? An admin can give you a link.</small>
    </SignInLayout>
  );
}
