"use client";
import { useQuery } from "@tanstack/react-query";
import { useState, useSyncExternalStore } from "react";
import { CallError, call } from "../api.ts";
import { Field, Form, type Values } from "../components/forms.tsx";
import { Loaded } from "../components/states.tsx";
import { NewPassword } from "./fields.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";

function ForLink({ token }: { token: string }) {
  const [isSet, setIsSet] = useState(false);
  const owner = useQuery({
    queryKey: ["link", token],
    queryFn: () => call<{ email: string }>("POST", "set-password/check", { token }),
    gcTime: 0,
  });
  async function send({ newPassword }: Values) {
    await call("POST", "set-password", { token, password: newPassword });
    setIsSet(true);
  }

  if (isSet) {
    return (
      <SignInLayout title="Your password is set">
        <p>It is for {owner.data?.email}.</p>
        <a href="/admin">Go on to sign in</a>
      </SignInLayout>
    );
  }
  if (owner.error instanceof CallError && owner.error.code === "invalid_input") {
    return (
      <SignInLayout title="This link does not work">
        <p>{owner.error.message}</p>
        <a href="/admin">Have a password already? Sign in</a>
      </SignInLayout>
    );
  }
  return (
    <SignInLayout title="Set your password">
      <Loaded query={owner}>
        {({ email }) => (
          <Form submit="Set password" send={send}>
            <Field label="Account" value={email} autoComplete="username" readOnly />
            <NewPassword label="Password" />
          </Form>
        )}
      </Loaded>
    </SignInLayout>
  );
}

function onHashChange(changed: () => void) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

/** A second link, opened in the same tab, differs only in its fragment and so loads no page. */
export function SetPassword() {
  // Chat programs pull punctuation into a link.
  const token = useSyncExternalStore(onHashChange, () => /[0-9a-f]+/.exec(location.hash)?.[0] ?? "");
  return <ForLink key={token} token={token} />;
}
