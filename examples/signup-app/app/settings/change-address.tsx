"use client";

import { useRouter } from "next/navigation";
import { Field, Form } from "@/components/form";
import { Inbox } from "@/components/inbox";
import { SensitiveForm } from "@/components/sensitive-form";
import { authClient } from "@/lib/auth-client";
import type { Failure } from "@/lib/errors";

const change = (newEmail: string) => authClient.changeEmail({ newEmail, callbackURL: "/confirmed" });

export function ChangeAddress({ email, newEmail }: { email: string; newEmail?: string }) {
  const router = useRouter();

  function refresh({ error }: { error: Failure | null }) {
    if (!error) router.refresh();
    return error;
  }

  if (!newEmail) {
    return (
      <SensitiveForm
        button="Change address"
        look="plain"
        submit={async ({ to }) =>
          to.toLowerCase() === email ? { code: "SAME_EMAIL" } : refresh(await change(to))
        }
      >
        <Field label="New address" name="to" type="email" autoComplete="email" />
      </SensitiveForm>
    );
  }
  return (
    <>
      <Inbox
        to={newEmail}
        onProgress={(now) => now.newEmail !== newEmail && router.refresh()}
        sendAgain={change}
      >
        <Form
          button="Wrong address?"
          look="link"
          submit={() => authClient.postproof.cancelChange().then(refresh)}
        />
      </Inbox>
      <p>Your address changes once you confirm. No email comes if the new one has an account already.</p>
    </>
  );
}
