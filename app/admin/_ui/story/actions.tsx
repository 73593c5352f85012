import { createContext, type ReactNode, use, useRef, useState } from "react";
import { mayActAs } from "../../../../lib/contract/roles.ts";
import { call } from "../api.ts";
import { Ask, Field, type Values } from "../kit/forms.tsx";
import { useMe } from "../shell.tsx";

const Target = createContext({ attemptId: "", report: (_done: string) => {} });

/** Holds the buttons that act on one attempt, for those who may. The server checks the role again. */
export function Actions({ attemptId, children }: { attemptId: string; children: ReactNode }) {
  const [done, report] = useState("");
  if (!mayActAs(useMe().role, "support")) return null;
  return (
    <Target value={{ attemptId, report }}>
      <div className="row">
        {children}
        <span className="done" role="status">
          {done}
        </span>
      </div>
    </Target>
  );
}

const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

type ActProps = { path: string; name: string; effect: string; done: string; danger?: boolean };

export function Act({ path, name, effect, done, danger }: ActProps) {
  const { attemptId, report } = use(Target);
  const key = useRef(newKey());
  async function send({ reason }: Values) {
    await call("POST", `actions/${path}`, {
      attempt_id: attemptId,
      reason,
      idempotency_key: key.current,
    });
    key.current = newKey();
    report(done);
  }
  return (
    <Ask button={name} title={`${name}?`} submit={name} danger={danger} send={send}>
      <p>{effect}</p>
      <Field
        label="Reason"
        name="reason"
        maxLength={300}
        autoComplete="off"
        hint="For the audit log: a ticket's number, say."
      />
    </Ask>
  );
}

export const Resend = () => (
  <Act
    path="resend"
    name="Resend"
    effect="A new mail goes to the same address. It counts against the address's budget."
    done="A new mail is queued."
  />
);

export const Cancel = () => (
  <Act
    path="cancel"
    name="Cancel verification"
    effect="Its links and codes stop working, and it cannot be resent. This cannot be undone."
    done="Its links and codes are dead."
    danger
  />
);

export const ResetBudgets = () => (
  <Act
    path="reset-budgets"
    name="Reset budgets"
    effect="The address can be mailed, and its codes tried, afresh. Do this only for its owner: a stranger would gain new guesses."
    done="The budgets are reset."
  />
);
