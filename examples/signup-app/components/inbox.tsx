"use client";

import type { Progress } from "@postproof/better-auth/client";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { authClient } from "@/lib/auth-client";
import type { Failure } from "@/lib/errors";
import { Field, Form } from "./form";

const POLL_MS = 2000;

type Props = {
  /** Where the mail went, if not to the account's address. */
  to?: string;
  /** For a re-verification. */
  action?: string;
  /** Hears every answer, and moves on when it is the one that it waits for. */
  onProgress(progress: Progress): void;
  sendAgain(email: string): Promise<{ error: Failure | null }>;
  /** The way out. */
  children: ReactNode;
};

/** Waits for a mail: takes its code, and notices when its link is used on any device. */
export function Inbox({ to, action, onProgress, sendAgain, children }: Props) {
  const [progress, setProgress] = useState<Progress>();
  const email = to ?? progress?.email;

  const hear = useEffectEvent((answer: Awaited<ReturnType<typeof authClient.postproof.check>>) => {
    if (answer.error?.code === "NOTHING_TO_VERIFY") location.assign("/sign-in");
    if (!answer.data) return;
    setProgress(answer.data);
    onProgress(answer.data);
  });

  useEffect(() => {
    let isShown = true;
    (async () => {
      while (isShown) {
        const answer = await authClient.postproof.check({ action }).catch(() => undefined);
        if (answer && isShown) hear(answer);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    })();
    return () => {
      isShown = false;
    };
  }, [action]);

  async function confirm({ code }: Record<string, string>) {
    const { data, error } = await authClient.postproof.confirmCode({ code, action });
    if (data) onProgress(data);
    return error;
  }

  return (
    <>
      <p aria-live="polite">
        Look for an email to <strong>{email ?? "…"}</strong>. Use its link, or enter its code here.
        {progress?.mail === "delayed" && (
          <span className="note">It is delayed. We keep trying to send it.</span>
        )}
        {progress?.mail === "undeliverable" && <span className="note">We could not deliver it.</span>}
      </p>
      <Form button="Confirm" submit={confirm}>
        <Field label="6-digit code" name="code" inputMode="numeric" autoComplete="one-time-code" />
      </Form>
      <div className="row">
        <Form
          button="Send again"
          look="link"
          submit={async () => email && ((await sendAgain(email)).error ?? "We have asked for a new email.")}
        />
        {children}
      </div>
    </>
  );
}
