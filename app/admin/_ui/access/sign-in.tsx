"use client";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { SSO_FAILURES } from "../../../../lib/contract/sso-failures.ts";
import { call, WHY_SIGNED_OUT } from "../api.ts";
import { Field, Form, type Values } from "../components/forms.tsx";
import { Failure } from "../components/states.tsx";
import { CurrentPassword, OneTimeCode, withoutSpaces } from "./fields.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";

/** Why the person is back at this form. It is told once, and the link is left as it was shared. */
function useWhyBack() {
  const [reason, setReason] = useState<string | null>(null);
  useEffect(() => {
    const page = new URL(location.href);
    const failure = Object.entries(SSO_FAILURES).find(
      ([code]) => code === page.searchParams.get("sso_error"),
    );
    const found = failure?.[1] ?? sessionStorage.getItem(WHY_SIGNED_OUT);
    if (found) setReason(found);
    sessionStorage.removeItem(WHY_SIGNED_OUT);
    page.searchParams.delete("sso_error");
    if (failure) history.replaceState(null, "", page);
  }, []);
  return { whyBack: reason ? new Error(reason) : null, forget: () => setReason(null) };
}

async function sendCode(values: Values) {
  const code = withoutSpaces(values.code);
  await call("POST", `auth/two-factor/${/^\d{6}$/.test(code) ? "verify-totp" : "verify-backup-code"}`, {
    code,
  });
  location.reload();
}

async function startSso() {
  const { url } = await call<{ url: string }>("POST", "auth/sign-in/social", {
    provider: "oidc",
    callbackURL: location.pathname + location.search,
  });
  location.assign(url);
}

export function SignIn({ sso }: { sso: boolean }) {
  const [needsCode, setNeedsCode] = useState(false);
  const singleSignOn = useMutation({ mutationFn: startSso });
  const { whyBack, forget } = useWhyBack();

  async function sendPassword(values: Values) {
    forget();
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
      <Failure error={singleSignOn.error ?? whyBack} />
      <small>No account, or lost your password? An admin can give you a link.</small>
    </SignInLayout>
  );
}
