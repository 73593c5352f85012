import type { Story } from "../../../../lib/history/story.ts";
import { Card, Moment } from "../components/basics.tsx";
import { Table } from "../components/table.tsx";
import { Act, Actions } from "./actions.tsx";

const SEVERITY = { pending: "warning", sent: "success", failed: "fault" };

const COLUMNS = {
  Type: (webhook: Story["webhooks"][number]) => <code>{webhook.type}</code>,
  Status: ({ status }: Story["webhooks"][number]) => (
    <span className={`badge ${SEVERITY[status]}`}>{status}</span>
  ),
  Tries: (webhook: Story["webhooks"][number]) => webhook.tries,
  "Next try": ({ next_try_at }: Story["webhooks"][number]) =>
    next_try_at ? <Moment at={next_try_at} /> : "none",
  "Webhook ID": (webhook: Story["webhooks"][number]) => <code className="muted">{webhook.id}</code>,
};

export const Webhooks = ({ webhooks }: Pick<Story, "webhooks">) => (
  <Card title="Webhooks to the host app">
    <Table label="Webhooks" rows={webhooks} keyOf={(webhook) => webhook.id} columns={COLUMNS} />
    <Actions attemptId={webhooks.at(-1)?.attempt_id ?? ""}>
      <Act
        path="resend-webhook"
        name="Send again"
        effect="The latest webhook leaves again now, under the same ID."
        done="The webhook was queued."
      />
    </Actions>
  </Card>
);
