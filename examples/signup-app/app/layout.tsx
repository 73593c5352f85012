import Link from "next/link";
import type { ReactNode } from "react";
import "./styles.css";

export const metadata = { title: "Acme", icons: "data:," };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>
        <header>
          <Link href="/">Acme</Link>
        </header>
        <main>{children}</main>
      </body>
    </html>
  );
}
