"use client";
import { useMutation } from "@tanstack/react-query";
import { usePathname } from "next/navigation";
import { createContext, type ReactNode, use } from "react";
import type { Staff } from "../../../lib/admin/staff/sign-in.ts";
import { mayActAs, type Role } from "../../../lib/contract/roles.ts";
import { call } from "./api.ts";
import { Brand, To } from "./kit/bits.tsx";
import { Failure } from "./kit/states.tsx";

type Me = Omit<Staff, "email">;

const MeContext = createContext<Me>({ name: "", role: "viewer", totp: false });
export const useMe = () => use(MeContext);

const PAGES: [path: string, name: string, needs: Role][] = [
  ["/admin", "Activity", "viewer"],
  ["/admin/overview", "Overview", "viewer"],
  ["/admin/abuse", "Abuse", "viewer"],
  ["/admin/staff", "Staff", "admin"],
  ["/admin/keys", "Keys", "admin"],
  ["/admin/audit", "Audit log", "admin"],
];

export function Shell({ staff, children }: { staff: Me; children: ReactNode }) {
  const here = usePathname().replace(/\/attempts\/.*/, "");
  const signOut = useMutation({
    mutationFn: () => call("POST", "auth/sign-out"),
    onSuccess: () => location.assign("/admin"),
  });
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
          <span className="badge closed">{staff.role}</span>
          <button type="button" className="small" onClick={() => signOut.mutate()}>
            Sign out
          </button>
        </div>
      </header>
      <main id="main" className="page">
        <Failure error={signOut.error} />
        {children}
      </main>
    </MeContext>
  );
}
