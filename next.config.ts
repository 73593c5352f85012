import type { NextConfig } from "next";

export default {
  poweredByHeader: false,
  agentRules: false,
  // `npm run typecheck` checks types, far faster.
  typescript: { ignoreBuildErrors: true },
  // Else a lock file in a folder above, as in a git install, is taken for the project's root.
  turbopack: { root: import.meta.dirname },
  // The package holds the few files of Next.js that serve a build, and not its compilers. See scripts/build.ts.
  output: "standalone",
  outputFileTracingExcludes: { "*": ["node_modules/{sharp,@img}/**"] },
  images: { unoptimized: true },
  experimental: { agentUpgrade: false, serverSourceMaps: false },
} satisfies NextConfig;
