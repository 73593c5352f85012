import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["vitest/*.test.js"], globalSetup: "vitest/global-setup.js", testTimeout: 30_000 },
});
