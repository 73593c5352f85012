import { afterAll, vi } from "vitest";

// The next file runs in the same process, and Vitest itself restores only spies.
afterAll(() => void vi.useRealTimers().unstubAllEnvs().unstubAllGlobals());
