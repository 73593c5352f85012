import { isResettable } from "../../../../lib/history/diagnosis/refusal.ts";
import type { Refusal } from "../../../../lib/history/search/refusals.ts";
import { Age, Card, To } from "../components/basics.tsx";
import { Table } from "../components/table.tsx";
import { useShowsApps } from "../shell.tsx";
import { Actions, ResetBudgets } from "../story/actions.tsx";
import { DiagnosisCard } from "../story/diagnosis.tsx";

const COLUMNS = {
  Address: ({ masked_email, attempt_id }: Refusal) =>
    attempt_id ? (
      <To href={`/admin/attempts/${attempt_id}`}>{masked_email}</To>
    ) : (
      (masked_email ?? "not read")
    ),
  Cause: ({ reason, detail }: Refusal) => <code>{detail ? `${reason}: ${detail}` : reason}</code>,
  "Correlation ID": (refusal: Refusal) => <code className="muted">{refusal.correlation_id}</code>,
  Age: (refusal: Refusal) => <Age at={refusal.at} />,
};

/** `explains` where a refusal is the last thing that happened. */
export function Refusals({ refusals, explains }: { refusals: Refusal[]; explains: boolean }) {
  const [latest] = refusals;
  const showsApps = useShowsApps();
  return (
    <>
      {latest && explains && (
        <DiagnosisCard diagnosis={latest.diagnosis} about="The latest call that was turned away">
          {latest.attempt_id &&
            latest.reason === "rate_limited" &&
            isResettable(latest.detail) &&
            !latest.has_reopened && (
              <Actions attemptId={latest.attempt_id}>
                <ResetBudgets />
              </Actions>
            )}
        </DiagnosisCard>
      )}
      <Card title="Turned away">
        <Table
          label="Calls that were turned away"
          rows={refusals}
          keyOf={(refusal) => refusal.id}
          columns={showsApps ? { ...COLUMNS, App: ({ app }) => app } : COLUMNS}
        />
      </Card>
    </>
  );
}
