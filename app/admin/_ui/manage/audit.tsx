"use client";
import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useEffect, useMemo, useState } from "react";
import type { AuditRow } from "../../../../lib/admin/read-audit.ts";
import type { StaffRow } from "../../../../lib/admin/staff/staff.ts";
import { AUDIT_ACTIONS } from "../../../../lib/contract/audit-actions.ts";
import { call } from "../api.ts";
import { Heading, Moment, searchPath, To } from "../components/basics.tsx";
import { Choice, Field, optionsOf, type Values } from "../components/forms.tsx";
import { Loaded } from "../components/states.tsx";
import { Table, usePaging } from "../components/table.tsx";

/** Lets a long address wrap before its @, and not in the middle of a word. */
function Name({ text }: { text: string }) {
  const at = Math.max(0, text.indexOf("@"));
  return (
    <span>
      {text.slice(0, at)}
      <wbr />
      {text.slice(at)}
    </span>
  );
}

const COLUMNS = {
  When: (row: AuditRow) => <Moment at={row.at} />,
  Who: (row: AuditRow) => <Name text={row.actor} />,
  Action: (row: AuditRow) => <code className="unbroken">{row.action}</code>,
  On: ({ action, target }: AuditRow) =>
    !target || /^(staff|key)\./.test(action) ? (
      target && <Name text={target} />
    ) : (
      <To href={searchPath(target)}>
        <code>{target}</code>
      </To>
    ),
  Detail: (row: AuditRow) => row.detail,
  Reason: (row: AuditRow) => row.reason,
};

/** The start of a day in the browser's time zone, or of the day after. */
function midnight(day: string | undefined, daysLater = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toJSON() ?? undefined;
}

function inputOf({ action, person, attempt_id, from, until }: Values) {
  return { action, person, attempt_id, from: midnight(from), until: midnight(until, 1) };
}

function Entries({ filters }: { filters: Values }) {
  const { cursor, buttons } = usePaging();
  const query = useQuery({
    queryKey: ["audit", filters, cursor],
    queryFn: () =>
      call<{ entries: AuditRow[]; next_cursor: string | null }>("GET", "audit", {
        ...inputOf(filters),
        cursor,
      }),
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
              empty="No entry passes these filters."
            />
          </div>
          {buttons(next_cursor)}
        </>
      )}
    </Loaded>
  );
}

// Whatever else is pasted there, such as a link or an address, stays out of the URL.
const ATTEMPT_ID = "\\s*[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\\s*";
const PERSON = "\\s*([^\\s\\/]+@[^\\s\\/]+|command line|not signed in)\\s*";

function apply(form: HTMLFormElement | null) {
  if (!form?.reportValidity()) return;
  const given = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  history.pushState(null, "", `?${new URLSearchParams(given.filter(([, value]) => value))}`);
}

function Filters({ filters }: { filters: Values }) {
  const [values, setValues] = useState(filters);
  useEffect(() => setValues(filters), [filters]);
  const staff = useQuery({ queryKey: ["staff"], queryFn: () => call<StaffRow[]>("GET", "staff") });
  const bind = (name: string, appliesAtOnce = false) => ({
    name,
    required: false,
    value: values[name] ?? "",
    onChange({ target }: { target: HTMLInputElement | HTMLSelectElement }) {
      setValues({ ...values, [name]: target.value });
      if (appliesAtOnce) apply(target.form);
    },
  });
  return (
    <form
      className="filters"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
    >
      <Choice
        label="Action"
        options={{ "": "Any action", ...optionsOf(AUDIT_ACTIONS) }}
        {...bind("action", true)}
      />
      <Field
        label="Person"
        placeholder="Anyone"
        list="staff"
        pattern={PERSON}
        title="A member of staff's address"
        autoComplete="off"
        {...bind("person")}
      />
      <datalist id="staff">
        {staff.data?.map(({ email }) => (
          <option key={email} value={email} />
        ))}
      </datalist>
      <Field
        label="Attempt"
        placeholder="Any attempt"
        pattern={ATTEMPT_ID}
        title="An attempt's ID"
        autoComplete="off"
        {...bind("attempt_id")}
      />
      <Field label="From" type="date" {...bind("from")} />
      <Field label="Until" type="date" {...bind("until")} />
      <button type="submit">Filter</button>
    </form>
  );
}

export function AuditLog() {
  const parameters = useSearchParams();
  const filters = useMemo(() => Object.fromEntries(parameters), [parameters]);
  return (
    <>
      <Heading title="Audit log" />
      <Filters filters={filters} />
      <Entries filters={filters} />
    </>
  );
}
