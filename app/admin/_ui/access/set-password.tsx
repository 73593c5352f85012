"use client";
import { useState } from "react";
import { call } from "../api.ts";
import { Form, type Values } from "../kit/forms.tsx";
import { NewPassword } from "./fields.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";

export function SetPassword() {
  const [isSet, setIsSet] = useState(false);
  async function send({ newPassword }: Values) {
    // Chat programs pull punctuation into a link.
    const token = /[0-9a-f]+/.exec(location.hash)?.[0] ?? "";
    await call("POST", "set-password", { token, password: newPassword });
    setIsSet(true);
  }
  return (
    <SignInLayout title={isSet ? "Your password is set" : "Set your password"}>
      {isSet ? (
        <a href="/admin">Go on to sign in</a>
      ) : (
        <Form submit="Set password" send={send}>
          <NewPassword label="Password" />
        </Form>
      )}
    </SignInLayout>
  );
}
