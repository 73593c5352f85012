"use client";

import { type ComponentProps, useRef, useState } from "react";
import { authClient } from "@/lib/auth-client";
import { Form } from "./form";
import { Inbox } from "./inbox";

const reverify = (action: string) =>
  authClient.postproof.reverify({ action, callbackURL: "/confirmed?for=action" });

/** A form whose server may answer "prove that it is you". It then has the mail sent, waits, and submits again. */
export function SensitiveForm({ submit, ...form }: ComponentProps<typeof Form>) {
  const [action, setAction] = useState<string>();
  const finish = useRef((_isProven: boolean) => {});

  async function submitWithProof(fields: Record<string, string>) {
    const result = await submit(fields);
    if (typeof result !== "object" || !result?.action) return result;
    const { error } = await reverify(result.action);
    if (error) return error;
    const isProven = await new Promise<boolean>((resolve) => {
      finish.current = resolve;
      setAction(result.action);
    });
    setAction(undefined);
    return isProven ? submit(fields) : undefined;
  }

  return (
    <>
      <Form {...form} submit={submitWithProof} />
      {action && (
        <dialog
          ref={(dialog) => dialog?.showModal()}
          aria-label={action}
          onClose={() => finish.current(false)}
        >
          <h2>Is it you?</h2>
          <p>
            Confirm by email to go on with this: <strong>{action}</strong>
          </p>
          <Inbox
            action={action}
            onProgress={({ verified }) => verified && finish.current(true)}
            sendAgain={() => reverify(action)}
          >
            <button type="button" className="link" onClick={() => finish.current(false)}>
              Cancel
            </button>
          </Inbox>
        </dialog>
      )}
    </>
  );
}
