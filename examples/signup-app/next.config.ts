import { existsSync } from "node:fs";
import type { NextConfig } from "next";

// `npm run postproof` writes its URL, key, webhook secret and database there. What the environment has comes first.
if (existsSync(".postproof/env")) process.loadEnvFile(".postproof/env");

export default {
  agentRules: false,
  experimental: { agentUpgrade: false },
  turbopack: { root: import.meta.dirname },
} satisfies NextConfig;
