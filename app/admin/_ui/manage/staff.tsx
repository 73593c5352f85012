"use client";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { StaffRow } from "../../../../lib/admin/staff/staff.ts";
import { call } from "../api.ts";
import { Age, Heading } from "../kit/bits.tsx";
import { Ask, Choice, Field, type Values } from "../kit/forms.tsx";
import { Loaded } from "../kit/states.tsx";
import { Table } from "../kit/table.tsx";
import { type Secret, ShownOnce } from "./shown-once.tsx";

const ROLE_NAMES = {
  viewer: "viewer: reads",
  support: "support: also resends, cancels and resets",
  admin: "admin: also manages staff and keys",
};

const COLUMNS = {
  Email: (person: StaffRow) => <span className="strong">{person.email}</span>,
  Role: (person: StaffRow) => person.role,
  "Sign-in": ({ can_sign_in, totp }: StaffRow) => (
    <span className={`badge ${can_sign_in ? "success" : "warning"}`}>
      {can_sign_in ? `active${totp ? ", with TOTP" : ""}` : "invited"}
    </span>
  ),
  Added: (person: StaffRow) => <Age at={person.created_at} />,
};

export function StaffList() {
  const query = useQuery({ queryKey: ["staff"], queryFn: () => call<StaffRow[]>("GET", "staff") });
  const [secret, setSecret] = useState<Secret>();
  async function askForLink(path: string, person: Values) {
    const { link, hours } = await call<{ link: string; hours: number }>("POST", path, person);
    setSecret({
      about: `Give ${person.email} this link. It sets their password, once, within ${hours} hours.`,
      text: link,
    });
  }

  const changes = ({ email, role }: StaffRow) => (
    <div className="row">
      <Ask
        small
        button="Change role"
        title={`Change the role of ${email}`}
        submit="Change role"
        send={(values) => call("PATCH", "staff", { ...values, email })}
      >
        <Choice label="Role" name="role" options={ROLE_NAMES} defaultValue={role} />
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
          send={(person) => askForLink("staff", person)}
        >
          <Field label="Email" name="email" inputMode="email" autoComplete="off" />
          <Choice label="Role" name="role" options={ROLE_NAMES} />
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
