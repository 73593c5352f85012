"use client";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Account } from "../../../../lib/admin/staff/sessions.ts";
import { call } from "../api.ts";
import { Card, Heading } from "../components/basics.tsx";
import { Ask, type Values } from "../components/forms.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { CurrentPassword, NewPassword } from "./fields.tsx";
import { Enrolment, SecondFactor } from "./second-factor.tsx";

function Password() {
  const [changed, setChanged] = useState(false);
  async function changePassword({ password, newPassword }: Values) {
    await call("POST", "auth/change-password", {
      currentPassword: password,
      newPassword,
      revokeOtherSessions: true,
    });
    setChanged(true);
  }
  return (
    <Card title="Password">
      <p role="status">
        {changed ? "Your password is changed." : "Changing it signs you out everywhere else."}
      </p>
      <Ask button="Change password" title="Change your password" submit="Change" send={changePassword}>
        <CurrentPassword label="Current password" />
        <NewPassword label="New password" />
      </Ask>
    </Card>
  );
}

export function AccountPage() {
  const query = useQuery({ queryKey: ["account"], queryFn: () => call<Account>("GET", "account") });
  return (
    <>
      <Heading title="Account" />
      <Loaded query={query}>
        {(account) =>
          account.has_password ? (
            <div className="grid">
              <Password />
              <Card title="Second factor">
                {account.totp ? <SecondFactor {...account} /> : <Enrolment />}
              </Card>
            </div>
          ) : (
            <Notice title="You use single sign-on">
              Your password and second factor are kept by your provider. An admin can give you a link that
              sets a password here.
            </Notice>
          )
        }
      </Loaded>
    </>
  );
}
