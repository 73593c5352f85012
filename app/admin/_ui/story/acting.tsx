import { createContext, type ReactNode, use, useRef, useState } from "react";
import { call } from "../api.ts";
import { Dialog, Field, type Values } from "../components/forms.tsx";

export type Action = { path: string; name: string; effect: string; done: string; danger?: boolean };
type Begun = Action & { attemptId: string; idempotencyKey: string; button: HTMLElement };

const Begin = createContext((_action: Omit<Begun, "idempotencyKey">) => {});
export const useBeginAction = () => use(Begin);

const newIdempotencyKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

/** Holds an action's dialog and its answer above the story, which may be redrawn, and lose the button, at any moment. */
export function Acting({ children }: { children: ReactNode }) {
  const [begun, setBegun] = useState<Begun>();
  const [answer, setAnswer] = useState("");
  const answerBox = useRef<HTMLParagraphElement>(null);
  const isDone = useRef(false);

  function begin(action: Omit<Begun, "idempotencyKey">) {
    isDone.current = false;
    setAnswer("");
    setBegun({ ...action, idempotencyKey: newIdempotencyKey() });
  }
  async function send({ path, attemptId, idempotencyKey, done }: Begun, { reason }: Values) {
    await call("POST", `actions/${path}`, { attempt_id: attemptId, reason, idempotency_key: idempotencyKey });
    isDone.current = true;
    setAnswer(done);
  }
  function close() {
    if (isDone.current || !begun?.button.isConnected) answerBox.current?.focus();
    setBegun(undefined);
  }

  return (
    <Begin value={begin}>
      {/* It comes first, so that Tab leads on from it into the story. */}
      <p ref={answerBox} className="answer" role="status" aria-label="Answer to your action" tabIndex={-1}>
        {answer}
      </p>
      {children}
      {begun && (
        <Dialog
          title={`${begun.name}?`}
          submit={begun.name}
          danger={begun.danger}
          send={(values) => send(begun, values)}
          onClose={close}
        >
          <p>{begun.effect}</p>
          <Field
            label="Reason"
            name="reason"
            maxLength={300}
            autoComplete="off"
            hint="For the audit log, such as “Ticket #482113”. Addresses, codes, links and keys are masked."
          />
        </Dialog>
      )}
    </Begin>
  );
}
