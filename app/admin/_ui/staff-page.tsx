import { headers } from "next/headers";
import type { ReactNode } from "react";
import { meOf } from "../../../lib/admin/staff/me.ts";
import { mayActAs, type Role } from "../../../lib/contract/roles.ts";
import { sharedRuntime } from "../../../lib/http/shared-runtime.ts";
import { RequiredEnrolment } from "./access/second-factor.tsx";
import { SignIn } from "./access/sign-in.tsx";
import { SignInLayout } from "./access/sign-in-layout.tsx";
import { Notice } from "./components/states.tsx";
import { Shell } from "./shell.tsx";

/** Checks the role on the server. Sign-in shows in place, so that a link from a ticket survives it. */
export async function StaffPage({ needs, children }: { needs: Role; children: ReactNode }) {
  const cookie = (await headers()).get("cookie");
  const runtime = sharedRuntime();
  const staff = await (await runtime.console()).staffOf(cookie).catch(() => "unavailable" as const);

  if (staff === "unavailable") {
    return (
      <SignInLayout title="The database does not answer">
        <p>
          The console cannot check your session, and no mail leaves meanwhile. Tell the operator, then reload.
        </p>
      </SignInLayout>
    );
  }
  if (!staff) return <SignIn sso={Boolean(runtime.settings.POSTPROOF_OIDC_ISSUER)} />;
  if (staff.mustEnrol) return <RequiredEnrolment />;
  return (
    <Shell staff={meOf(staff)}>
      {mayActAs(staff.role, needs) ? (
        children
      ) : (
        <Notice heading="h1" title={`This page needs the ${needs} role`}>
          Ask an admin if you need it.
        </Notice>
      )}
    </Shell>
  );
}
