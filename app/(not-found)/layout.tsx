import type { ReactNode } from "react";
import "../admin/_ui/styles/base.css";
import "../admin/_ui/styles/controls.css";
import "../admin/_ui/styles/layout.css";

// Each answer carries its own nonce.
export const dynamic = "force-dynamic";

export const metadata = { title: "Page not found · Postproof", icons: "data:," };

/** The console's own layout renders in the browser alone, which is too late to answer 404. */
export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
