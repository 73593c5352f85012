"use client";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { AuditRow } from "../../../../lib/admin/audit.ts";
import { AUDIT_ACTIONS } from "../../../../lib/contract/audit-actions.ts";
import { call } from "../api.ts";
import { Heading, Moment, searchPath, To } from "../kit/bits.tsx";
import { Choice, optionsOf } from "../kit/forms.tsx";
import { Loaded } from "../kit/states.tsx";
import { Table, usePaging } from "../kit/table.tsx";

const COLUMNS = {
  When: (row: AuditRow) => <Moment at={row.at} />,
  Who: (row: AuditRow) => row.actor,
  Action: (row: AuditRow) => <code className="words">{row.action}</code>,
  On: ({ action, target }: AuditRow) =>
    !target || /^(staff|key)\./.test(action) ? (
      target
    ) : (
      <To href={searchPath(target)}>
        <code>{target}</code>
      </To>
    ),
  Detail: (row: AuditRow) => row.detail,
  Reason: (row: AuditRow) => row.reason,
};

function Entries({ action }: { action?: string }) {
  const { cursor, buttons } = usePaging();
  const query = useQuery({
    queryKey: ["audit", action, cursor],
    queryFn: () =>
      call<{ entries: AuditRow[]; next_cursor: string | null }>("GET", "audit", { action, cursor }),
  });
  return (
    <Loaded query={query}>
      {({ entries, next_cursor }) => (
        <>
          <div className="card flush">
            <Table
              label="Audit log"
              rows={entries}
              keyOf={(row) => row.id}
              columns={COLUMNS}
              empty="Nobody has done this yet."
            />
          </div>
          {buttons(next_cursor)}
        </>
      )}
    </Loaded>
  );
}

export function AuditLog() {
  const [action, setAction] = useState("");
  return (
    <>
      <Heading title="Audit log" />
      <div className="filters">
        <Choice
          label="Action"
          options={{ "": "Any action", ...optionsOf(AUDIT_ACTIONS) }}
          value={action}
          onChange={(event) => setAction(event.target.value)}
        />
      </div>
      <Entries key={action} action={action || undefined} />
    </>
  );
}
