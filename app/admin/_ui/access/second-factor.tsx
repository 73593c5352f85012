"use client";
import { QRCodeSVG } from "qrcode.react";
import { useState } from "react";
import type { Account } from "../../../../lib/admin/staff/sessions.ts";
import { call } from "../api.ts";
import { Copy, Facts } from "../components/basics.tsx";
import { Ask, Form, type Values } from "../components/forms.tsx";
import { Failure } from "../components/states.tsx";
import { useSignOut } from "../shell.tsx";
import { CurrentPassword, OneTimeCode, withoutSpaces } from "./fields.tsx";
import { SignInLayout } from "./sign-in-layout.tsx";

type Secrets = { totpURI: string; backupCodes: string[] };

const thenReload = (path: string, input: object) => call("POST", path, input).then(() => location.reload());

const BackupCodes = ({ codes }: { codes: string[] }) => (
  <>
    <p>Keep the backup codes: each signs you in once, and they are not shown again.</p>
    <code className="lines">{codes.join("\n")}</code>
    <div className="row">
      <Copy text={codes.join("\n")} label="Copy backup codes" />
    </div>
  </>
);

export function Enrolment() {
  const [secrets, setSecrets] = useState<Secrets>();
  if (!secrets) {
    return (
      <>
        <p>Add a code from an authenticator app to your password. That signs you out everywhere else.</p>
        <Ask
          button="Set up"
          title="Set up a second factor"
          submit="Continue"
          send={(values) => call<Secrets>("POST", "auth/two-factor/enable", values).then(setSecrets)}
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
      <p>Scan this with your authenticator app.</p>
      <QRCodeSVG
        value={secrets.totpURI}
        size={192}
        marginSize={3}
        title="QR code for your authenticator app"
      />
      <Facts of={{ "Set-up key": <code>{new URL(secrets.totpURI).searchParams.get("secret")}</code> }} />
      <BackupCodes codes={secrets.backupCodes} />
      <OneTimeCode hint="The six digits that the app now shows." />
    </Form>
  );
}

/** Shows in place of every page until it is done. */
export function RequiredEnrolment() {
  const signOut = useSignOut();
  return (
    <SignInLayout title="This console needs a second factor">
      <Enrolment />
      <Failure error={signOut.error} />
      <button type="button" onClick={() => signOut.mutate()}>
        Sign out
      </button>
    </SignInLayout>
  );
}

export function SecondFactor({ backup_codes_left: left, totp_required: isRequired }: Account) {
  const [codes, setCodes] = useState<string[]>();
  async function renew(values: Values) {
    setCodes((await call<Secrets>("POST", "auth/two-factor/generate-backup-codes", values)).backupCodes);
  }
  const end = isRequired ? "Replace" : "Turn off";
  return (
    <>
      <p>
        <span className="badge success">on</span> Signing in with your password also asks for a code.
      </p>
      <p>
        You have {left || "no"} backup {left === 1 ? "code" : "codes"} left.
      </p>
      {codes && <BackupCodes codes={codes} />}
      <div className="row">
        <Ask button="New backup codes" title="Make new backup codes" submit="Make codes" send={renew}>
          <p>The old ones stop working.</p>
          <CurrentPassword />
        </Ask>
        <Ask
          button={end}
          title={`${end} the second factor`}
          submit={end}
          danger
          send={(values) => thenReload("auth/two-factor/disable", values)}
        >
          {isRequired && <p>This console needs one, so you set up the new one next.</p>}
          <CurrentPassword />
        </Ask>
      </div>
    </>
  );
}
