import type { ReactNode } from "react";
import { Brand } from "../components/basics.tsx";

/** The frame of every page that shows without a session. */
export const SignInLayout = ({ title, children }: { title: string; children: ReactNode }) => (
  <main className="sign-in-layout">
    <Brand />
    <div className="card form">
      <h1>{title}</h1>
      {children}
    </div>
  </main>
);
