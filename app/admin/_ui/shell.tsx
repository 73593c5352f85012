"use client";
import { useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { usePathname, useRouter } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useState } from "react";
import type { Me } from "../../../lib/admin/staff/me.ts";
import { describeAccess, mayActAs, type Role } from "../../../lib/contract/roles.ts";
import { call } from "./api.ts";
import { Brand, To } from "./components/basics.tsx";
import { Failure } from "./components/states.tsx";

const MeContext = createContext<Me>({ name: "", role: "viewer", apps: [], is_limited: true });
export const useMe = () => use(MeContext);

/** An installation with one app never speaks of apps. */
export function useShowsApps() {
  const { apps, is_limited } = useMe();
  return is_limited || apps.length > 1;
}

const PAGES: [path: string, name: string, needs: Role][] = [
  ["/admin", "Activity", "viewer"],
  ["/admin/overview", "Overview", "viewer"],
  ["/admin/abuse", "Abuse", "viewer"],
  ["/admin/apps", "Apps", "viewer"],
  ["/admin/staff", "Staff", "admin"],
  ["/admin/keys", "Keys", "admin"],
  ["/admin/audit", "Audit log", "admin"],
];

const ACCESS_REFRESH_MS = 10_000;

const accessOf = ({ role, apps, is_limited }: Me) => describeAccess({ role, apps: is_limited ? apps : null });

/** Has the server render the page again when an admin changes what this person may do, and then gives the new access. */
function useChangedAccess(staff: Me) {
  const router = useRouter();
  const [atFirst] = useState(accessOf(staff));
  const { data: current } = useQuery({
    queryKey: ["me"],
    queryFn: () => call<Me>("GET", "me").then(accessOf),
    refetchInterval: ACCESS_REFRESH_MS,
    // A new password or second factor replaces the session, and a call in between would find it ended.
    enabled: useIsMutating() === 0,
  });
  const shown = accessOf(staff);
  useEffect(() => {
    if (current && current !== shown) router.refresh();
  }, [current, shown, router]);
  return shown !== atFirst && shown;
}

export const useSignOut = () =>
  useMutation({
    async mutationFn() {
      await call("POST", "auth/sign-out");
      location.assign("/admin");
      // It stays pending until the page is gone, so that no refresh reports the ended session as a surprise.
      await new Promise(() => {});
    },
  });

export function Shell({ staff, children }: { staff: Me; children: ReactNode }) {
  const here = usePathname().replace(/\/attempts\/.*/, "");
  const changedAccess = useChangedAccess(staff);
  const signOut = useSignOut();
  return (
    <MeContext value={staff}>
      <header className="top">
        <a className="skip" href="#main">
          Skip to content
        </a>
        <Brand />
        <nav aria-label="Console">
          {PAGES.filter(([, , needs]) => mayActAs(staff.role, needs)).map(([path, name]) => (
            <To key={path} href={path} aria-current={path === here ? "page" : undefined}>
              {name}
            </To>
          ))}
        </nav>
        <div className="me">
          <To className="name" href="/admin/account" aria-label={`Account: ${staff.name}`}>
            {staff.name}
          </To>
          <span className="badge closed" title={accessOf(staff)}>
            {staff.role}
          </span>
          <button type="button" className="small" onClick={() => signOut.mutate()}>
            Sign out
          </button>
        </div>
      </header>
      <main id="main" className="page">
        <Failure error={signOut.error} />
        {changedAccess && (
          <p className="alert warning" role="status">
            An admin has changed your role to {changedAccess}.
          </p>
        )}
        {children}
      </main>
    </MeContext>
  );
}
