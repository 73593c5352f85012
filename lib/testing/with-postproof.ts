import type { PlaywrightTestConfig } from "@playwright/test";
import {
  COMMAND,
  readyPattern,
  START_TIMEOUT_MS,
  type StackOptions,
  stackEnvironment,
} from "./stack-process.ts";

/**
 * Runs a throwaway Postproof for the length of a Playwright run. It starts ahead of the config's own
 * `webServer`, which inherits `POSTPROOF_URL`, `POSTPROOF_API_KEY` and `MAILPIT_URL`, as the tests do.
 */
export function withPostproof<Config extends PlaywrightTestConfig>(
  config: Config,
  options: StackOptions = {},
) {
  const stack = {
    name: "Postproof",
    command: `"${process.execPath}" "${COMMAND}" test-stack`,
    env: stackEnvironment(options),
    // Playwright copies the pattern's named groups into the environment.
    wait: { stdout: readyPattern(options) },
    timeout: START_TIMEOUT_MS,
    gracefulShutdown: { signal: "SIGTERM", timeout: 30_000 },
  };
  // Playwright derives `baseURL` from a lone server's port, and no longer does once there are two.
  const port = Array.isArray(config.webServer) ? undefined : config.webServer?.port;
  const use = port ? { baseURL: `http://localhost:${port}`, ...config.use } : config.use;
  return { ...config, use, webServer: [stack, config.webServer ?? []].flat() } as Config;
}
