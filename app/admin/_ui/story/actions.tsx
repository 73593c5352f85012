import { createContext, type ReactNode, use } from "react";
import { mayActAs } from "../../../../lib/contract/roles.ts";
import { useMe } from "../shell.tsx";
import { type Action, useBeginAction } from "./acting.tsx";

const AttemptId = createContext("");

/** Holds the buttons that act on one attempt, for those who may. The server checks the role again. */
export function Actions({ attemptId, children }: { attemptId: string; children: ReactNode }) {
  if (!mayActAs(useMe().role, "support")) return null;
  return (
    <AttemptId value={attemptId}>
      <div className="row">{children}</div>
    </AttemptId>
  );
}

export function Act(action: Action) {
  const attemptId = use(AttemptId);
  const begin = useBeginAction();
  return (
    <button
      type="button"
      onClick={({ currentTarget }) => begin({ ...action, attemptId, button: currentTarget })}
    >
      {action.name}
    </button>
  );
}

export const Resend = () => (
  <Act
    path="resend"
    name="Resend"
    effect="A new mail goes to the same address. It counts against the address's budget."
    done="A new mail was queued."
  />
);

export const Cancel = () => (
  <Act
    path="cancel"
    name="Cancel verification"
    effect="Its links and codes stop working, and it cannot be resent. This cannot be undone."
    done="The verification was cancelled."
    danger
  />
);

export const ResetBudgets = () => (
  <Act
    path="reset-budgets"
    name="Reset budgets"
    effect="The address can be mailed, and its codes tried, afresh. Do this only for its owner: a stranger would gain new guesses."
    done="The budgets were reset."
  />
);
