"use client";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Failure } from "./states.tsx";

export type Values = Record<string, string>;

export function Field({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<"input">) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} required aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type ChoiceProps = { label: string; options: Record<string, string> } & ComponentProps<"select">;

export function Choice({ label, options, ...select }: ChoiceProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} {...select}>
        {Object.entries(options).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export const optionsOf = (values: readonly string[]) =>
  Object.fromEntries(values.map((value) => [value, value]));

type FormProps = {
  submit: string;
  danger?: boolean;
  send(values: Values): Promise<unknown>;
  beside?: ReactNode;
  children?: ReactNode;
};

/** Sends its fields, shows why that failed, and refreshes what the page shows once it has worked. */
export function Form({ submit, danger, send, beside, children }: FormProps) {
  const client = useQueryClient();
  const sending = useMutation({ mutationFn: send, onSuccess: () => client.invalidateQueries(), gcTime: 0 });
  return (
    <form
      className="form"
      method="post"
      onSubmit={(event) => {
        event.preventDefault();
        if (!sending.isPending)
          sending.mutate(Object.fromEntries(new FormData(event.currentTarget)) as Values);
      }}
    >
      {children}
      <Failure error={sending.error} />
      <div className="row">
        <button type="submit" className={danger ? "danger" : "primary"} aria-disabled={sending.isPending}>
          {submit}
        </button>
        {beside}
      </div>
    </form>
  );
}

type DialogProps = Omit<FormProps, "beside"> & { title: string; onClose(): void };

/** A form in a modal dialog, which closes once the form has been sent. */
export function Dialog({ title, onClose, send, ...form }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      <Form
        {...form}
        send={(values) => send(values).then(close)}
        beside={
          <button type="button" onClick={close}>
            Close
          </button>
        }
      />
    </dialog>
  );
}

type AskProps = Omit<DialogProps, "onClose"> & { button: string; small?: boolean };

/** A button that opens a `Dialog`. */
export function Ask({ button, small, ...dialog }: AskProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={small ? "small" : undefined} onClick={() => setOpen(true)}>
        {button}
      </button>
      {open && <Dialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
