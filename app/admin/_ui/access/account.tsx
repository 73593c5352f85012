"use client";
import { QRCodeSVG } from "qrcode.react";
import { useState } from "react";
import { call } from "../api.ts";
import { Card, Copy, Facts, Heading } from "../kit/bits.tsx";
import { Ask, Form, type Values } from "../kit/forms.tsx";
import { useMe } from "../shell.tsx";
import { CurrentPassword, NewPassword, OneTimeCode, withoutSpaces } from "./fields.tsx";

type Enrolment = { totpURI: string; backupCodes: string[] };

const thenReload = (path: string, input: object) => call("POST", path, input).then(() => location.reload());

function SecondFactor() {
  const [enrolment, setEnrolment] = useState<Enrolment>();
  if (useMe().totp) {
    return (
      <>
        <p>
          <span className="badge success">on</span> Signing in with your password also asks for a code.
        </p>
        <Ask
          button="Turn off"
          title="Turn off the second factor"
          submit="Turn off"
          danger
          send={(values) => thenReload("auth/two-factor/disable", values)}
        >
          <CurrentPassword />
        </Ask>
      </>
    );
  }
  if (!enrolment) {
    return (
      <>
        <p>Add a code from an authenticator app to your password.</p>
        <Ask
          button="Set up"
          title="Set up a second factor"
          submit="Continue"
          send={(values) => call<Enrolment>("POST", "auth/two-factor/enable", values).then(setEnrolment)}
        >
          <CurrentPassword />
        </Ask>
      </>
    );
  }
  return (
    <Form
      submit="Turn on"
      send={({ code }) => thenReload("auth/two-factor/verify-totp", { code: withoutSpaces(code) })}
    >
      <p>
        Scan this with your authenticator app. Keep the backup codes: each signs you in once, and they are not
        shown again.
      </p>
      <QRCodeSVG
        value={enrolment.totpURI}
        size={192}
        marginSize={3}
        title="QR code for your authenticator app"
      />
      <Facts
        of={{
          "Set-up key": <code>{new URL(enrolment.totpURI).searchParams.get("secret")}</code>,
          "Backup codes": <code className="lines">{enrolment.backupCodes.join("\n")}</code>,
        }}
      />
      <div className="row">
        <Copy text={enrolment.backupCodes.join("\n")} label="Copy backup codes" />
      </div>
      <OneTimeCode hint="The six digits that the app now shows." />
    </Form>
  );
}

export function AccountPage() {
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
    <>
      <Heading title="Account" />
      <div className="grid">
        <Card title="Password">
          <p role="status">
            {changed ? "Your password is changed." : "Changing it signs you out everywhere else."}
          </p>
          <Ask button="Change password" title="Change your password" submit="Change" send={changePassword}>
            <CurrentPassword label="Current password" />
            <NewPassword label="New password" />
          </Ask>
        </Card>
        <Card title="Second factor">
          <SecondFactor />
        </Card>
      </div>
    </>
  );
}
