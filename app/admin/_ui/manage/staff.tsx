"use client";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { StaffRow } from "../../../../lib/admin/staff/staff.ts";
import { describeAccess } from "../../../../lib/contract/roles.ts";
import { call } from "../api.ts";
import { Age, Heading } from "../components/basics.tsx";
import { Ask, Field } from "../components/forms.tsx";
import { Loaded } from "../components/states.tsx";
import { Table } from "../components/table.tsx";
import { AccessFields, accessOf } from "./access-fields.tsx";
import { type Secret, ShownOnce } from "./shown-once.tsx";

type Row = StaffRow & { is_you: boolean };

const SEVERITY_OF_STATE = { active: "success", invited: "warning", "link expired": "fault" };

const COLUMNS = {
  Email: (person: StaffRow) => <span className="strong">{person.email}</span>,
  Role: describeAccess,
  "Sign-in": ({ state, totp }: StaffRow) => (
    <span className={`badge ${SEVERITY_OF_STATE[state]}`}>{totp ? `${state}, with TOTP` : state}</span>
  ),
  Added: (person: StaffRow) => <Age at={person.created_at} />,
};

export function StaffList() {
  const query = useQuery({ queryKey: ["staff"], queryFn: () => call<Row[]>("GET", "staff") });
  const [secret, setSecret] = useState<Secret>();
  async function askForLink(path: string, person: { email?: string }) {
    const { link, hours } = await call<{ link: string; hours: number }>("POST", path, person);
    setSecret({
      about: `Give ${person.email} this link. It sets their password, once, within ${hours} hours.`,
      text: link,
    });
  }

  const changes = ({ email, ...person }: Row) =>
    person.is_you ? (
      <span className="muted">You. Only another admin can change your access.</span>
    ) : (
      <div className="row">
        <Ask
          small
          button="Change role"
          title={`Change the role of ${email}`}
          submit="Change role"
          send={(values) => call("PATCH", "staff", { ...accessOf(values), email })}
        >
          <AccessFields person={person} />
        </Ask>
        <Ask
          small
          danger
          button="Reset sign-in"
          title={`Reset the sign-in of ${email}?`}
          submit="Reset sign-in"
          send={() => askForLink("staff/reset", { email })}
        >
          <p>Their sessions, password and second factor end. You get a link that sets a new password.</p>
        </Ask>
        <Ask
          small
          danger
          button="Remove"
          title={`Remove ${email}?`}
          submit="Remove"
          send={() => call("DELETE", "staff", { email })}
        >
          <p>Their access ends at once. Their rows in the audit log stay.</p>
        </Ask>
      </div>
    );

  return (
    <>
      <Heading title="Staff">
        <Ask
          button="Add a person"
          title="Add a person"
          submit="Add"
          send={(values) => askForLink("staff", { ...accessOf(values), email: values.email })}
        >
          <Field label="Email" name="email" inputMode="email" autoComplete="off" />
          <AccessFields />
        </Ask>
      </Heading>
      <ShownOnce secret={secret} />
      <Loaded query={query}>
        {(staff) => (
          <div className="card flush">
            <Table
              label="Staff"
              rows={staff}
              keyOf={(person) => person.email}
              columns={{ ...COLUMNS, Actions: changes }}
            />
          </div>
        )}
      </Loaded>
    </>
  );
}
