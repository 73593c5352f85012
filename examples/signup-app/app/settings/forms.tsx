"use client";

import { Form } from "@/components/form";
import { SensitiveForm } from "@/components/sensitive-form";
import { authClient } from "@/lib/auth-client";
import type { Failure } from "@/lib/errors";

const goTo =
  (url: string) =>
  ({ error }: { error: Failure | null }) => {
    if (!error) location.assign(url);
    return error;
  };

async function download() {
  const response = await fetch("/api/export", { method: "POST" });
  if (!response.ok) return (await response.json()) as Failure;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: "acme.json" }).click();
  return "Your data is in acme.json.";
}

export const SignOut = () => (
  <Form button="Sign out" look="link" submit={() => authClient.signOut().then(goTo("/sign-in"))} />
);

export const DownloadData = () => (
  <SensitiveForm button="Download your data" look="plain" submit={download} />
);

export const DeleteAccount = () => (
  <SensitiveForm
    button="Delete your account"
    look="danger"
    submit={() => authClient.deleteUser({}).then(goTo("/goodbye"))}
  />
);
