"use client";

import { type ComponentProps, type ReactNode, type SubmitEvent, useState } from "react";
import { type Failure, sentenceFor } from "@/lib/errors";

/** A failure to explain, a sentence to show, or nothing. */
export type Result = Failure | string | null | undefined;

type Props = {
  button: string;
  look?: "primary" | "plain" | "link" | "danger";
  submit(fields: Record<string, string>): Promise<Result>;
  children?: ReactNode;
};

/** Keeps what was typed, is sent once at a time, and says what went wrong. */
export function Form({ button, look = "primary", submit, children }: Props) {
  const [result, setResult] = useState<Result>();
  const [isBusy, setBusy] = useState(false);

  async function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isBusy) return;
    const fields = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
    setResult(undefined);
    setBusy(true);
    setResult(await submit(fields).catch(() => ({})));
    setBusy(false);
  }

  return (
    <form method="post" onSubmit={onSubmit}>
      {children}
      <button type="submit" className={look} aria-disabled={isBusy}>
        {button}
      </button>
      {result && typeof result === "string" && <p role="status">{result}</p>}
      {result && typeof result === "object" && <p role="alert">{sentenceFor(result)}</p>}
    </form>
  );
}

export function Field({ label, ...input }: { label: string } & ComponentProps<"input">) {
  return (
    <label>
      {label}
      <input required {...input} />
    </label>
  );
}
