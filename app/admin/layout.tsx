import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Providers } from "./_ui/providers.tsx";
import "./_ui/styles/base.css";
import "./_ui/styles/controls.css";
import "./_ui/styles/layout.css";
import "./_ui/styles/data.css";
import "./_ui/styles/story.css";
import "./_ui/styles/previews.css";

// Each answer carries its own nonce, and depends on who asks.
export const dynamic = "force-dynamic";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#4f46e5"/><path d="m9 17 5 5 9-11" fill="none" stroke="#fff" stroke-width="3.5"/></svg>`;

export const metadata: Metadata = {
  title: { template: "%s · Postproof", default: "Postproof" },
  icons: `data:image/svg+xml,${encodeURIComponent(ICON)}`,
};

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>
        <noscript>The console needs JavaScript.</noscript>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
